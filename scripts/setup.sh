#!/usr/bin/env bash
# Sourced by the other scripts, from the project's root: installs only what is missing.

install_packages() {
  local missing=() package sudo=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if ! command -v apt-get >/dev/null; then
    echo "Install this system's equivalents of: ${missing[*]}" >&2
    return 0
  fi
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# OpenCL on the processor.
install_opencl() { install_packages pocl-opencl-icd ocl-icd-libopencl1; }

# A display, a way to press keys on it, and what the window loads at run time.
install_display() {
  install_packages xvfb xauth xdotool libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libgl1
}

# Into a virtual environment under target/, which goes first on the PATH.
install_python() {
  install_packages python3-venv
  [ -x target/python/bin/pip ] || python3 -m venv target/python
  target/python/bin/pip install -q --disable-pip-version-check "$@"
  PATH=$PWD/target/python/bin:$PATH
}

version() { sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml; }

# Usage: draw_icons FOLDER SIDE...
draw_icons() {
  local side
  for side in "${@:2}"; do rsvg-convert -w "$side" -h "$side" -o "$1/icon-$side.png" assets/icon.svg; done
}

# Usage: cargo_for TARGET COMMAND ARGUMENT...
# Where rustup cannot fetch a target, its standard library is built from conda-forge's copy of the source.
cargo_for() {
  local target=$1 command=$2 source
  # Apart from the native build, whose build scripts it would otherwise make stale.
  local -x CARGO_TARGET_DIR=$PWD/target/cross
  if [ -d "$(rustc --print target-libdir --target "$target")" ] || rustup target add "$target" 2>/dev/null; then
    cargo "$command" --locked --target "$target" "${@:3}"
    return
  fi
  source=$PWD/target/rust-src-$(rustc --version | cut -d ' ' -f 2)
  [ -d "$source" ] || micromamba create -y -q -p "$source" -c conda-forge "rust-src=${source##*-}"
  RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$source/lib/rustlib/src/rust/library \
    cargo "$command" --locked --target "$target" -Zbuild-std "${@:3}"
}
