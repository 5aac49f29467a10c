"""Filters alone, from and to ordinary memory, warm."""

import json
import time
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
import pyvips

from .common import Program, Result, table

Pixels = Any
Operation = Callable[[Pixels], Pixels]

OPENCV: dict[str, Operation] = {
    "invert": cv2.bitwise_not,
    "blur:3": lambda p: cv2.GaussianBlur(p, (19, 19), 3, borderType=cv2.BORDER_REPLICATE),
    "blur:20": lambda p: cv2.GaussianBlur(p, (121, 121), 20, borderType=cv2.BORDER_REPLICATE),
    "median:2": lambda p: cv2.medianBlur(p, 5),
    # Its window is round and its colour distance is a sum, so this is a near match with less work.
    "denoise:3.5": lambda p: cv2.bilateralFilter(p, 15, 38, 3.5, borderType=cv2.BORDER_REPLICATE),
}
LIBVIPS: dict[str, Operation] = {
    "invert": lambda image: image.invert(),
    "blur:3": lambda image: image.gaussblur(3, min_ampl=0.011),
    "blur:20": lambda image: image.gaussblur(20, min_ampl=0.011),
    "median:2": lambda image: image.median(5),
}


def peers() -> dict[str, Callable[[str, Pixels], Pixels]]:
    """Each gives None for a step that it lacks."""

    def libvips(step: str, pixels: Pixels) -> Pixels:
        image = pyvips.Image.new_from_memory(pixels.data, pixels.shape[1], pixels.shape[0], 3, "uchar")
        return LIBVIPS[step](image).numpy() if step in LIBVIPS else None

    found = {"libvips": libvips, "OpenCV": lambda step, pixels: OPENCV[step](pixels)}
    if cv2.ocl.haveOpenCL() and cv2.ocl.useOpenCL():
        found["OpenCV OpenCL"] = lambda step, pixels: OPENCV[step](cv2.UMat(pixels)).get()
    try:
        import cupy
        from cupyx.scipy import ndimage
    except ImportError:
        return found
    on_gpu: dict[str, Operation] = {
        "invert": cupy.invert,
        "blur:3": lambda p: ndimage.gaussian_filter(p, (3, 3, 0), mode="nearest", truncate=3),
        "blur:20": lambda p: ndimage.gaussian_filter(p, (20, 20, 0), mode="nearest", truncate=3),
        "median:2": lambda p: ndimage.median_filter(p, (5, 5, 1), mode="nearest"),
    }
    found["CuPy"] = lambda step, pixels: on_gpu[step](cupy.asarray(pixels)).get() if step in on_gpu else None
    return found


def run(program: Program) -> Result:
    picture, others = program.source(), peers()
    picture.write_to_file(str(program.folder / "in.tif"))
    pixels = picture.numpy()
    devices = json.loads(program.run("bench", *OPENCV, "--json").stdout)["devices"]
    rows = []
    for index, step in enumerate(OPENCV):
        program.run("run", "in.tif", "out.tif", step, "--compression=none", "--overwrite")
        expected = pyvips.Image.new_from_file(str(program.folder / "out.tif")).numpy()
        ours = [device["steps"][index]["milliseconds"] for device in devices]
        theirs: list[float | None] = []
        for name, peer in others.items():
            result = peer(step, pixels)
            if result is not None and np.mean(cv2.absdiff(result, expected)) > 4:
                raise SystemExit(f"{step}: {name} gives another picture")
            theirs.append(None if result is None else min(timed(peer, step, pixels) for _ in range(3)))
        lead = min(each for each in theirs if each) / min(ours)
        rows.append([f"`{step}`", *(f"{ms:.1f}" if ms else "" for ms in ours + theirs), f"{lead:.1f}"])
    names = [f"Ours, {device['device']}" for device in devices]
    return Result(table(["Milliseconds", *names, *others, "Times the best peer"], rows))


def timed(peer: Callable[[str, Pixels], Pixels], step: str, pixels: Pixels) -> float:
    start = time.perf_counter()
    peer(step, pixels)
    return (time.perf_counter() - start) * 1000
