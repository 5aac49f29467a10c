"""A 16-bit scan, edited and saved as JPEG, beside darktable merely converting it."""

from .common import RUNS, Program, Result, measure, table
from .gpu_jobs import TONE

DARKTABLE = "darktable-cli scan.tif theirs.jpg --core --configdir darktable --cachedir darktable"


def run(program: Program) -> Result:
    scan = (program.source() * 257).cast("ushort").copy(interpretation="rgb16")
    scan.write_to_file(str(program.folder / "scan.tif"))
    steps = ["rotate:0.7", *TONE, "sharpen:1.2", "--device=cpu", "--overwrite"]
    ours, theirs = [], []
    for _ in range(RUNS):
        ours.append(program.run("run", "scan.tif", "ours.jpg", *steps))
        theirs.append(measure(DARKTABLE.split(), program.folder))
        (program.folder / "theirs.jpg").unlink()
    own, peer = (min(runs, key=lambda each: each.seconds) for runs in (ours, theirs))
    row = [f"{own.seconds:.2f}", f"{peer.seconds:.2f}", f"{peer.seconds / own.seconds:.1f}"]
    row.append(f"{own.mebibytes:.0f} / {peer.mebibytes:.0f}")
    return Result(table(["Tilewright, s", "darktable, s", "Times as fast", "Peak MiB, ours / theirs"], [row]))
