"""Works the window and a watching batch for a long time, and fails if what they hold grows."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

# In the order that the arrow keys find them. The last is large enough to need a scratch file.
PICTURES = {
    "a.jpg": "resize:3000",
    "b.png": "resize:1500 --depth 16",
    "c.tif": "resize:4000 --pyramid",
    "d.bmp": "resize:2000",
    "e.webp": "resize:1000",
    "f.jpg": "resize:11000",
}
FILTERS = ["sharpen", "auto levels", "blur", "saturation", "film negative"]
OUTPUTS = """version = 2
output = [{ name = "{stem}" }, { name = "web/{stem}", format = "jpg", steps = ["resize:300"] }]
"""
# How far the last quarter's median may pass the second's. The first is for warming up.
ALLOWED = {"MiB": 1.1, "handles": 1.0, "threads": 1.0, "scratch files": 1.0}


def wait_for(what: str, is_done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 300
    while not is_done():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting for {what}")
        time.sleep(0.2)


def xdotool(*words: str) -> str:
    return subprocess.run(["xdotool", *words], capture_output=True, text=True).stdout.strip()


def press(*keys: str) -> None:
    for key in keys:
        xdotool("key", key)
        time.sleep(1.5)


def drag() -> None:
    for motion in ["mousemove 500 300", "mousedown 1", "mousemove 600 380", "mousemove 700 420", "mouseup 1"]:
        xdotool(*motion.split())
        time.sleep(0.3)


def holdings(process: subprocess.Popen[bytes]) -> dict[str, float]:
    if process.poll() is not None:
        sys.exit(f"{process.args!r} ended with status {process.returncode}")
    folder, handles = Path(f"/proc/{process.pid}"), []
    status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
    for handle in (folder / "fd").iterdir():
        with suppress(FileNotFoundError):
            handles.append(handle.readlink())
    scratch = Path("cache/tilewright").resolve()
    return {
        "MiB": int(status["VmRSS"].split()[0]) // 1024,
        "handles": len(handles),
        "threads": int(status["Threads"]),
        "scratch files": sum(scratch in file.parents for file in [*handles, *scratch.glob("*")]),
    }


def edit_and_export(picture: Path, filter_name: str) -> None:
    wait_for(f"{picture} to open", lambda: picture.name in xdotool("getwindowfocus", "getwindowname"))
    press("ctrl+k")
    xdotool("type", filter_name)
    press("Return", "ctrl+i")
    for tool in ["g", "b"]:
        press(tool)
        drag()
    press("o", "o", "Escape", "3", "f", "f", "ctrl+1", "ctrl+0", "ctrl+e", "Return")
    export = picture.with_stem(f"{picture.stem}-edited")
    wait_for(str(export), export.exists)
    export.unlink()
    press("0", *["ctrl+z"] * 4)


def window_lap(lap: int) -> None:
    """From the first picture to the last and back, then a batch of them all."""
    for turn, name in enumerate(PICTURES, lap):
        edit_and_export(Path("pictures", name), FILTERS[turn % len(FILTERS)])
        if name != max(PICTURES):
            press("Right")
    press(*["Left"] * (len(PICTURES) - 1), "ctrl+b", "Return")
    wait_for("the window's batch", lambda: all(Path("pictures-edited", name).exists() for name in PICTURES))
    time.sleep(3)
    press("Escape")
    shutil.rmtree("pictures-edited")


def watch_lap(lap: int) -> None:
    """New arrivals, a damaged one among them, take the place of the last ones."""
    for old in Path("inbox").iterdir():
        old.unlink()
    names = [f"{lap}-{name}" for name in PICTURES][:-1]
    Path(f"inbox/{lap}-cut.jpg").write_bytes(Path("pictures/a.jpg").read_bytes()[:50_000])
    for source, name in zip(PICTURES, names, strict=False):
        shutil.copy(Path("pictures", source), Path("inbox", name))
    for folder in ["cpu", "opencl"]:
        for name in names:
            for output in [Path(folder, name), Path(folder, "web", name).with_suffix(".jpg")]:
                wait_for(str(output), output.exists)
    time.sleep(3)


def soak(program: Path, minutes: float, stack: ExitStack) -> dict[str, list[dict[str, float]]]:
    def start(arguments: str) -> subprocess.Popen[bytes]:
        process = stack.enter_context(
            subprocess.Popen([program, *arguments.split()], stdout=subprocess.DEVNULL)
        )
        stack.callback(process.terminate)
        return process

    os.environ |= {
        f"XDG_{kind.upper()}_HOME": str(Path(kind).resolve()) for kind in ["cache", "config", "data"]
    }
    for folder in ["pictures", "inbox"]:
        Path(folder).mkdir()
    Path("outputs.toml").write_text(OUTPUTS)
    start("demo . --size 4000x2500 --json").wait()
    for name, steps in PICTURES.items():
        start(f"run sample.tif pictures/{name} {steps}").wait()
    processes = {"window": start("pictures/a.jpg")}
    for device in ["cpu", "opencl"]:
        steps = "rotate:90 auto-levels resize:800 sharpen mask:gradient,from=0/0,to=0/40%"
        steps += " --recipe outputs.toml --memory 8MiB"
        processes[f"watch, {device}"] = start(f"batch inbox {device} {steps} --device {device} --watch")
    xdotool("search", "--sync", "--onlyvisible", "--name", "Tilewright", "windowfocus", "--sync")
    time.sleep(5)

    samples: dict[str, list[dict[str, float]]] = {name: [] for name in processes}
    deadline, lap = time.monotonic() + 60 * minutes, 0
    while time.monotonic() < deadline or lap < 4:
        lap += 1
        window_lap(lap)
        watch_lap(lap)
        for name, process in processes.items():
            samples[name].append(holdings(process))
            print(f"lap {lap}, {name}: {samples[name][-1]}", flush=True)
    return samples


def has_grown(name: str, samples: list[dict[str, float]]) -> bool:
    quarter, grown = len(samples) // 4, False
    for measure, allowed in ALLOWED.items():
        values = [sample[measure] for sample in samples]
        early, late = statistics.median(values[quarter : 2 * quarter]), statistics.median(values[-quarter:])
        print(f"{name}: {measure} {early:g}, then {late:g}")
        grown |= late > early * allowed
    return grown


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("minutes", type=float)
    arguments = parser.parse_args()
    program = arguments.program.resolve()
    with ExitStack() as stack:
        os.chdir(stack.enter_context(tempfile.TemporaryDirectory()))
        samples = soak(program, arguments.minutes, stack)
    grown = [name for name in samples if has_grown(name, samples[name])]
    sys.exit(f"grew: {'; '.join(grown)}" if grown else 0)


if __name__ == "__main__":
    main()
