"""Whole jobs, file to file. Tilewright's time includes its start-up; libvips's does not."""

import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

import pyvips

from .common import RUNS, Program, Result, chart, measure, table


@dataclass
class Job:
    name: str
    source: str
    steps: list[str]
    operations: str
    options: str = ""
    # If set, libvips makes a thumbnail of this size, which is its quickest way to shrink.
    thumbnail: int = 0


PLAIN = "--compression=none"
JOBS = [
    Job("Invert JPEG", "in.jpg", ["invert"], ".invert()", "Q=90"),
    Job("Invert PNG", "in.png", ["invert"], ".invert()"),
    Job("Invert plain TIFF", "plain.tif", ["invert", PLAIN], ".invert()"),
    Job("Invert deflate TIFF", "deflate.tif", ["invert"], ".invert()", "compression='deflate'"),
    Job("Blur 3", "plain.tif", ["blur:3", PLAIN], ".gaussblur(3, min_ampl=0.011)"),
    Job("Blur 20", "plain.tif", ["blur:20", PLAIN], ".gaussblur(20, min_ampl=0.011)"),
    Job("Median 5 × 5", "plain.tif", ["median:2", PLAIN], ".median(5)"),
    Job("JPEG to 2400 wide", "in.jpg", ["resize:2400"], ".resize(2400 / 8165)", "Q=90"),
    Job(
        "Crop, shrink, sharpen 100 MP",
        "tiled.tif",
        ["crop:100,y=100,width=9800,height=9800", "resize:scale=0.9,kernel=linear"]
        + ["convolve:-1 -1 -1 -1 16 -1 -1 -1 -1", PLAIN],
        ".crop(100, 100, 9800, 9800).resize(0.9, kernel='linear').conv("
        "Image.new_from_array([[-1] * 3, [-1, 16, -1], [-1] * 3], scale=8), precision='integer')",
    ),
    Job(
        "JPEG pyramid TIFF",
        "plain.tif",
        ["--pyramid", "--compression=jpeg"],
        "",
        "tile=True, pyramid=True, compression='jpeg', Q=90",
    ),
]
READING_JOBS = [
    Job("360 MP pyramid to 2048 wide", "pyramid.tif", ["resize:2048"], "", "Q=90", 2048),
    Job("JPEG to 400 wide", "in.jpg", ["resize:400"], "", "Q=90", 400),
    Job("24 MP WebP to 400 wide", "in.webp", ["resize:400"], "", "Q=90", 400),
    Job("Invert progressive JPEG", "progressive.jpg", ["invert"], ".invert()", "Q=90"),
]
PEER = """
from time import perf_counter
from pyvips import Image
began = perf_counter()
Image.{opening}{job.operations}.write_to_file({to!r}, {job.options})
print(perf_counter() - began)
"""


def run(program: Program) -> Result:
    folder, picture = program.folder, program.source()
    picture.write_to_file(str(folder / "in.jpg"), Q=90)
    picture.write_to_file(str(folder / "in.png"))
    picture.write_to_file(str(folder / "plain.tif"))
    picture.write_to_file(str(folder / "deflate.tif"), compression="deflate")
    program.source(10_000, 10_000).write_to_file(str(folder / "tiled.tif"), tile=True)
    return compare(program, JOBS)


def reading(program: Program) -> Result:
    folder, picture = program.folder, program.source()
    picture.write_to_file(str(folder / "in.jpg"), Q=90)
    picture.write_to_file(str(folder / "progressive.jpg"), Q=90, interlace=True)
    program.source(6000, 4000).write_to_file(str(folder / "in.webp"), Q=85, effort=0)
    program.source(24_000, 15_000).write_to_file(
        str(folder / "pyramid.tif"), tile=True, pyramid=True, compression="jpeg", Q=85
    )
    return Result(compare(program, READING_JOBS, ".jpg").text)


def compare(program: Program, jobs: list[Job], suffix: str = "") -> Result:
    """Outputs have the format of their source, unless `suffix` gives one."""
    folder = program.folder
    idle = measure([sys.executable, "-c", "import pyvips"], folder).mebibytes

    rows, ratios = [], {}
    for job in jobs:
        ours, theirs = (folder / (stem + (suffix or Path(job.source).suffix)) for stem in ("ours", "theirs"))
        opening = f"new_from_file({job.source!r}, access='sequential')"
        if job.thumbnail:
            opening = f"thumbnail({job.source!r}, {job.thumbnail})"
        our_runs, their_runs = [], []
        for _ in range(RUNS):
            ours.unlink(missing_ok=True)
            theirs.unlink(missing_ok=True)
            our_runs.append(program.run("run", job.source, ours, *job.steps))
            their_runs.append(
                measure([sys.executable, "-c", PEER.format(job=job, opening=opening, to=theirs.name)], folder)
            )
        a, b = (pyvips.Image.new_from_file(str(path), access="sequential") for path in (ours, theirs))
        if (difference := (a - b).abs().avg()) > (6 if job.thumbnail else 4):
            raise SystemExit(f"{job.name}: the outputs differ by {difference:.1f} of 255 on average")
        our_time, their_time = min(r.seconds for r in our_runs), min(float(r.stdout) for r in their_runs)
        ratios[job.name] = their_time / our_time
        memory = f"{our_runs[0].mebibytes:.0f} / {their_runs[0].mebibytes - idle:.0f}"
        size = ours.stat().st_size / theirs.stat().st_size
        times = [f"{our_time:.3f}", f"{their_time:.3f}", f"{ratios[job.name]:.1f}"]
        rows.append([job.name, *times, memory, f"{size:.2f}"])
    rows.append(
        ["**Geometric mean**", "", "", f"**{statistics.geometric_mean(ratios.values()):.1f}**", "", ""]
    )
    version = f"libvips {pyvips.version(0)}.{pyvips.version(1)}, s"
    header = ["Job", "Tilewright, s", version, "Times as fast", "Peak MiB, ours / theirs", "File size ratio"]
    return Result(table(header, rows), chart(ratios))
