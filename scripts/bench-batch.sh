#!/usr/bin/env bash
# Times batches: 12-megapixel JPEGs beside libvips under GNU parallel, and planning many files.
#   scripts/bench-batch.sh [photos|many]     both by default
# Needs vips, vipsthumbnail, GNU parallel and GNU time. TILEWRIGHT names another binary; PHOTOS
# and MANY (a list) set the numbers of files; TMPDIR is where they go.
set -euo pipefail

tilewright=$(realpath "${TILEWRIGHT:-$(dirname "$0")/../target/release/tilewright}")
photos=${PHOTOS:-200}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# timed LABEL COMMAND...
timed() {
  command time -o usage -f '%e %U %S %M' "${@:2}" >/dev/null
  awk -v label="$1" '{ printf "%-44s %7.2f s %7.2f s CPU %5.0f MiB\n", label, $1, $2 + $3, $4 / 1024 }' usage
}

# With no display, the demo only paints.
env -u DISPLAY -u WAYLAND_DISPLAY "$tilewright" demo sample --size 6000x4000 >/dev/null

bench_photos() {
  mkdir photos
  for ((n = 0; n < photos; n++)); do
    "$tilewright" run sample/sample.tif "photos/$n.jpg" --quality 92 --chroma 420 \
      "crop:x=$((n * 37 % 2000)),y=$((n * 53 % 1000)),width=4000,height=3000"
  done
  echo "$photos JPEGs of 4000 × 3000 ($(du -sh photos | cut -f1)) to 2048 wide, sharpened, on $(nproc) cores"

  timed "tilewright batch" "$tilewright" batch photos ours resize:width=2048 sharpen:1 --quality 85

  # vipsthumbnail cannot sharpen, so the two steps pass through a file in libvips's own format.
  # A 3 × 3 mask is its quickest sharpening: `vips sharpen` takes several times as long.
  printf '3 3 8 0\n-1 -1 -1\n-1 16 -1\n-1 -1 -1\n' >sharpen.mat
  mkdir theirs
  timed "parallel: vips thumbnail, vips conv" parallel --will-cite --halt now,fail=1 \
    'vips thumbnail {} {/.}.v 2048 && vips conv {/.}.v "theirs/{/}[Q=85]" sharpen.mat --precision integer && rm {/.}.v' \
    ::: photos/*.jpg
  timed "parallel: vipsthumbnail, not sharpened" parallel --will-cite --halt now,fail=1 -X \
    vipsthumbnail {} --size 2048 -o "$PWD/theirs/%s.jpg[Q=85]" ::: photos/*.jpg
  rm -r photos ours theirs
}

bench_many() {
  "$tilewright" run sample/sample.tif small.jpg resize:width=64
  for count in ${MANY:-10000 100000}; do
    mkdir many
    seq -f 'many/scan-%06g.jpg' "$count" | xargs -n 500 sh -c 'tee "$@" <small.jpg >/dev/null' copy
    batch=("$tilewright" batch many out resize:width=32 sharpen:1)
    timed "$count files: preflight" "${batch[@]}" --dry-run
    timed "$count files: first run" "${batch[@]}"
    timed "$count files: nothing to do" "${batch[@]}"
    rm -r many out
  done
}

case ${1:-both} in
  photos) bench_photos ;;
  many) bench_many ;;
  both) bench_photos; bench_many ;;
  *) echo "usage: $0 [photos|many]" >&2; exit 2 ;;
esac
