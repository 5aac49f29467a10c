"""JPEG 2000, COG, IIIF and slides, beside libvips, OpenJPEG's own program and GDAL."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from .common import Program, Result, Run, measure, table

THREADS = str(len(os.sched_getaffinity(0)))


@dataclass
class Job:
    name: str
    ours: str
    peers: dict[str, str]
    runs: int = 1


JOBS = [
    Job(
        "40 MP to lossless JP2",
        "small.tif out/a.jp2",
        {
            "libvips": "vips jp2ksave small.tif out/a.jp2 --lossless",
            "opj_compress": f"opj_compress -i small.tif -o out/a.jp2 -t 1024,1024 -threads {THREADS}",
        },
        2,
    ),
    Job(
        "40 MP from JP2",
        "small.jp2 out/a.tif --compression=none",
        {
            "libvips": "vips copy small.jp2 out/a.tif",
            "opj_decompress": f"opj_decompress -i small.jp2 -o out/a.tif -threads {THREADS}",
        },
        2,
    ),
    Job(
        "Gigapixel to COG",
        "huge.tif out/a.tif --cog",
        {
            "gdal_translate": "gdal_translate -q -of COG -co COMPRESS=DEFLATE -co PREDICTOR=YES -co LEVEL=1"
            " -co RESAMPLING=AVERAGE -co NUM_THREADS=ALL_CPUS -co BIGTIFF=YES huge.tif out/a.tif"
        },
    ),
    Job(
        "Gigapixel to IIIF",
        "huge.tif out/a.iiif",
        {"libvips": "vips dzsave huge.tif out/a --layout iiif3 --tile-size 512 --suffix .jpg[Q=90]"},
        2,
    ),
    Job("Gigapixel to lossless JP2", "huge.tif huge.jp2", {}),
    Job(
        "Gigapixel JP2 to 2000 wide",
        "huge.jp2 out/a.jpg resize:2000",
        {"libvips": "vips thumbnail huge.jp2 out/a.jpg[Q=90] 2000"},
        2,
    ),
    Job(
        "Gigapixel slide to 2000 wide",
        "slide.tif out/a.jpg resize:2000",
        {"libvips": "vips thumbnail slide.tif out/a.jpg[Q=90] 2000"},
        2,
    ),
]


def best(command: list[str], folder: Path, runs: int) -> tuple[Run, int]:
    """The quickest run, and the bytes that it wrote."""
    results = []
    for _ in range(runs):
        shutil.rmtree(folder / "out", ignore_errors=True)
        (folder / "out").mkdir()
        results.append(measure(command, folder))
    written = sum(path.stat().st_size for path in (folder / "out").rglob("*") if path.is_file())
    return min(results, key=lambda result: result.seconds), written


def run(program: Program) -> Result:
    folder, huge = program.folder, program.source(40_000, 25_000)
    program.source().write_to_file(str(folder / "small.tif"))
    program.run("run", "small.tif", "small.jp2")
    huge.write_to_file(str(folder / "huge.tif"), tile=True, compression="jpeg", Q=90)
    program.run("run", "huge.tif", "slide.tif", "--pyramid", "--compression=jpeg", "--quality=80")
    rows = []
    for job in JOBS:
        command = [str(program.path), "run", *job.ours.split(), "--device=cpu", "--scratch=."]
        ours, size = best(command, folder, job.runs)
        row = [job.name, f"{ours.seconds:.2f}", f"{ours.mebibytes:.0f}"]
        for name, line in job.peers.items():
            peer, peer_size = best(line.split(), folder, job.runs)
            figures = [f"{peer.seconds:.2f}", f"{peer.mebibytes:.0f}", f"{peer.seconds / ours.seconds:.1f}"]
            rows.append([*row, name, *figures, f"{size / peer_size:.2f}"])
        if not job.peers:
            rows.append([*row, "", "", "", "", ""])
    for name, file in (("JP2", "huge.jp2"), ("slide", "slide.tif")):
        view = program.run("bench", "--open", file, "--device=cpu", "--json")
        seconds = json.loads(view.stdout)["loaded_ms"] / 1000
        rows.append(
            [f"Sharp view of a gigapixel {name}", f"{seconds:.2f}", f"{view.mebibytes:.0f}", *[""] * 5]
        )
    header = ["Job", "Tilewright, s", "MiB", "Peer", "Peer, s", "MiB", "Times as fast", "File size ratio"]
    return Result(table(header, rows))
