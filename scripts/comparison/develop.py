"""Raw files beside LibRaw, noise beside OpenCV, and the memory of the developing steps."""

import json
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyvips

from .common import RUNS, Program, Result, table

Picture = np.ndarray[Any, Any]
BLACK, WHITE = 512, 16_383
BAYER = ["RG", "GB"]
X_TRANS = ["GGRGGB", "GGBGGR", "BRGRBG", "GGBGGR", "GGRGGB", "RBGBRG"]
STEPS = [
    "shadows-highlights:0.5,highlights=-0.5",
    "clarity:0.5,texture=0.5",
    "dehaze:0.5",
    "vibrance:0.5",
    "colour-mixer:blue=0.5",
    "colour-grade:shadows=0.4 0.5 0.6",
    "black-white",
    "vignette:-0.5",
    "grain:0.5",
    "reduce-noise",
    "negative",
    "auto-crop",
    "deskew",
    "flat-field:bare.png",
    "lens:0.3,red=0.3",
    "perspective:0.3",
    "rotate:3,expand=true",
    "pad:3%",
    "watermark:Sample",
]


def scene(program: Program, width: int, height: int, shrink: int) -> Picture:
    """From 0 to 1. Shrinking makes its detail as fine as its pixels."""
    shrunk = program.source().resize(1 / shrink).copy_memory()
    repeated = shrunk.replicate(-(-width // shrunk.width), -(-height // shrunk.height))
    return np.asarray(repeated.crop(0, 0, width, height).numpy(), np.float32) / 255


def psnr(actual: Picture, truth: Picture) -> str:
    """Without the rim, where the peers do not try."""
    return f"{-10 * np.log10(((actual - truth)[16:-16, 16:-16] ** 2).mean()):.1f}"


def read(path: Path) -> Picture:
    pixels = pyvips.Image.new_from_file(str(path)).numpy()
    return np.asarray(pixels, np.float32) / np.iinfo(pixels.dtype).max


def write_dng(path: Path, encoded: Picture, pattern: list[str]) -> None:
    """14 bits in tiles of lossless JPEG, from a camera whose own colours are linear sRGB."""
    import imagecodecs
    import tifffile

    light = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    colours, side = np.array([["RGB".index(letter) for letter in row] for row in pattern]), len(pattern)
    mosaic = np.empty(light.shape[:2], np.uint16)
    for (y, x), colour in np.ndenumerate(colours):
        mosaic[y::side, x::side] = np.rint(BLACK + light[y::side, x::side, colour] * (WHITE - BLACK))
    from_xyz = [32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570]
    tags = [
        (271, "s", 0, "Example"),
        (272, "s", 0, "One"),
        (33421, "H", 2, colours.shape),
        (33422, "B", colours.size, colours.ravel().tolist()),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50714, "H", 1, BLACK),
        (50717, "H", 1, WHITE),
        (50721, "2i", 9, [part for entry in from_xyz for part in (entry, 10_000)]),
        (50728, "2I", 3, (1, 1) * 3),
        (50778, "H", 1, 21),
    ]
    padded = np.pad(mosaic, ((0, -len(mosaic) % 256), (0, -len(mosaic[0]) % 256)))
    corners = [(y, x) for y in range(0, padded.shape[0], 256) for x in range(0, padded.shape[1], 256)]
    tiles = (bytes(imagecodecs.ljpeg_encode(padded[y : y + 256, x : x + 256].copy())) for y, x in corners)
    with tifffile.TiffWriter(path) as writer:
        # It would write JPEG only by its own encoder, so the compression is corrected afterwards.
        options: dict[str, Any] = {"tile": (256, 256), "compression": "zlib", "photometric": 32803}
        writer.write(tiles, shape=mosaic.shape, dtype="uint16", metadata=None, extratags=tags, **options)
    with tifffile.TiffFile(path, mode="r+b") as written:
        written.pages.first.tags["Compression"].overwrite(7)


def raw(program: Program) -> Result:
    import rawpy

    def libraw() -> Picture:
        with rawpy.imread(str(program.folder / "in.dng")) as file:
            exact = {"no_auto_bright": True, "adjust_maximum_thr": 0, "use_camera_wb": True}
            return np.asarray(file.postprocess(gamma=(2.4, 12.92), **exact))

    truth, rows = 0.9 * scene(program, 6000, 4000, 2), []
    for name, pattern, runs in (("Bayer", BAYER, RUNS), ("X-Trans", X_TRANS, 1)):
        write_dng(program.folder / "in.dng", truth, pattern)
        ours = min(program.run("run", "in.dng", "out.jpg", "--overwrite").seconds for _ in range(RUNS))
        theirs = float("inf")
        for _ in range(runs):
            start = time.perf_counter()
            developed = libraw()
            pyvips.Image.new_from_array(developed).jpegsave(str(program.folder / "peer.jpg"), Q=90)
            theirs = min(theirs, time.perf_counter() - start)
        program.run("run", "in.dng", "out.tif", "--develop=neutral", "--depth=8", "--overwrite")
        qualities = f"{psnr(read(program.folder / 'out.tif'), truth)} / {psnr(developed / 255, truth)}"
        openings = [program.run("bench", "--open=in.dng", "--json").stdout for _ in range(RUNS)]
        first = min(json.loads(opening)["first_pixels_ms"] for opening in openings) / 1000
        rows.append([name, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}", qualities, f"{first:.2f}"])
    header = ["Sensor", "Tilewright, s", "LibRaw, s", "Times as fast", "dB, ours / theirs", "First pixels, s"]
    return Result(table(header, rows))


def noise(program: Program) -> Result:
    import cv2

    truth, rows = scene(program, 2000, 1200, 4), []
    for sigma in (5, 15, 30):
        grain = np.random.default_rng(1).normal(0, sigma, truth.shape)
        noisy = np.rint(255 * truth + grain).clip(0, 255).astype(np.uint8)
        pyvips.Image.new_from_array(noisy).write_to_file(str(program.folder / "in.tif"))
        ours = program.run("run", "in.tif", "out.tif", "reduce-noise", "--device=cpu", "--overwrite").seconds
        # In strips, as it keeps a copy of every block.
        start, theirs = time.perf_counter(), np.zeros_like(noisy)
        for top in range(0, len(noisy), 200):
            first = max(top - 16, 0)
            strip = noisy[first : top + 216].copy()
            cv2.xphoto.dctDenoising(strip.copy(), strip, sigma)
            theirs[top : top + 200] = strip[top - first :][:200]
        seconds = f"{ours:.2f} / {time.perf_counter() - start:.0f}"
        results = [noisy / 255, read(program.folder / "out.tif"), theirs / 255]
        rows.append([str(sigma), *(psnr(result, truth) for result in results), seconds])
    header = ["Noise, of 255", "Noisy, dB", "Tilewright", "OpenCV, told the noise", "Seconds, ours / theirs"]
    return Result(table(header, rows))


def memory(program: Program) -> Result:
    source, rows = str(program.folder / "in.tif"), []
    program.source(40_000, 25_000).write_to_file(source, tile=True, compression="jpeg", Q=60)
    (pyvips.Image.black(64, 40) + 200).cast("uchar").write_to_file(str(program.folder / "bare.png"))
    for step in STEPS:
        options = ("--memory=256MiB", "--compression=jpeg", "--quality=60", "--tiled", "--overwrite")
        result = program.run("run", "in.tif", "out.tif", step, "--device=cpu", *options)
        rows.append([f"`{step}`", f"{result.mebibytes:.0f}"])
    return Result(table(["Step", "Peak MiB"], rows))
