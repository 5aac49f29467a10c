"""Whole jobs that end in JPEG: a GPU against the CPU, and against nvJPEG, on 4 cores and on all."""

import os
import shutil
import time
from pathlib import Path

from .common import Program, Result, table

FILES = 160
TONE = ["white-balance:10", "exposure:0.3", "saturation:1.2", "curves:points=0/0 0.25/0.2 1/1"]
FILM = ["rotate:0.7", "negative", *TONE, "sharpen:1.2"]
WEB, INVERTED = "Folder to 2048 wide", "Folder inverted"
JOBS = {
    WEB: ["batch", "in", "out", "resize:width=2048,kernel=cubic"],
    INVERTED: ["batch", "in", "out", "invert"],
    "Folder edited": ["batch", "in", "out", *TONE, "sharpen"],
    "16-bit scan to JPEG": ["run", "scan.tif", "out/scan.jpg", *FILM],
    "Gigapixel to DeepZoom": ["run", "huge.tif", "out/huge.dzi", *TONE, "sharpen"],
}


def make_inputs(program: Program) -> None:
    (program.folder / "in").mkdir()
    sheet = program.source(8000, 6000).copy_memory()
    for number in range(FILES):
        frame = sheet.crop(11 * number, 11 * number, 6000, 4000)
        frame.write_to_file(str(program.folder / f"in/{number}.jpg"), Q=92)
    scan = (program.source(16_000, 12_000) * 257).cast("ushort").copy(interpretation="rgb16")
    scan.write_to_file(str(program.folder / "scan.tif"))
    huge = program.source(40_000, 25_000)
    huge.write_to_file(str(program.folder / "huge.tif"), tile=True, compression="jpeg", Q=90)


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def nvjpeg(folder: Path, shrinks: bool) -> float:
    """Needs torchvision with CUDA. It is timed inside this process, so its start-up does not count."""
    import torch
    from torchvision import io

    paths, out = sorted((folder / "in").iterdir()), emptied(folder / "out")
    start = time.perf_counter()
    for first in range(0, FILES, 8):
        group = paths[first : first + 8]
        edited = []
        for picture in io.decode_jpeg([io.read_file(str(path)) for path in group], device="cuda"):
            if shrinks:
                floats = picture.float().unsqueeze(0)
                small = torch.nn.functional.interpolate(floats, (1365, 2048), mode="bicubic", antialias=True)
                edited.append(small.squeeze(0).clamp(0, 255).to(torch.uint8))
            else:
                edited.append(torch.bitwise_not(picture))
        for path, data in zip(group, io.encode_jpeg(edited, quality=90), strict=True):
            io.write_file(str(out / path.name), data.cpu())
    return time.perf_counter() - start


def run(program: Program) -> Result:
    make_inputs(program)
    rows, cores = [], sorted(os.sched_getaffinity(0))
    for allowed in (cores[:4], cores):
        os.sched_setaffinity(0, allowed)
        for name, job in JOBS.items():
            best: dict[str, float] = {}
            for device in ["cpu", "gpu", "auto"] * 2:
                emptied(program.folder / "out")
                seconds = program.run(*job, f"--device={device}").seconds
                best[device] = min(seconds, best.get(device, seconds))
            row = [name, str(len(allowed)), *(f"{seconds:.2f}" for seconds in best.values())]
            row += [f"{best['cpu'] / best['gpu']:.1f}", ""]
            if name in (WEB, INVERTED):
                row[-1] = f"{min(nvjpeg(program.folder, name == WEB) for _ in range(2)):.2f}"
            rows.append(row)
    return Result(table(["Seconds", "Cores", "cpu", "gpu", "auto", "cpu / gpu", "nvJPEG"], rows))
