"""Running and timing programs, and showing the results."""

import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyvips

RUNS = 5
pyvips.cache_set_max(0)


@dataclass
class Result:
    text: str
    chart: str | None = None


@dataclass
class Run:
    seconds: float
    mebibytes: float
    stdout: str


@dataclass
class Program:
    path: Path
    folder: Path
    picture: Path | None

    def run(self, *arguments: object) -> Run:
        return measure([self.path, *arguments], self.folder)

    def source(self, width: int = 8165, height: int = 4915) -> pyvips.Image:
        """The picture, repeated to any size."""
        if self.picture is None:
            self.run("demo", ".", "--device", "cpu", "--json")
            self.picture = self.folder / "sample.tif"
        tile = pyvips.Image.new_from_file(str(self.picture)).copy_memory()
        return tile.replicate(-(-width // tile.width), -(-height // tile.height)).crop(0, 0, width, height)


def measure(command: Sequence[object], folder: Path) -> Run:
    # A child of Python would inherit Python's own peak memory, so GNU time stands between.
    start = time.perf_counter()
    done = subprocess.run(
        ["time", "-f", "%M", *map(str, command)], cwd=folder, capture_output=True, text=True
    )
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise SystemExit(f"{command} failed: {done.stderr}")
    return Run(seconds, int(done.stderr.split()[-1]) / 1024, done.stdout)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def chart(ratios: dict[str, float]) -> str:
    """Bars, with a line at 1. Its colours work on a light page and on a dark one."""
    left, unit, height = 210, 420 / max(1, *ratios.values()), 24 * len(ratios) + 28
    parts = []
    for index, (name, ratio) in enumerate(ratios.items()):
        y, end = 24 * index + 4, left + unit * ratio
        parts += [
            f'<text x="{left - 8}" y="{y + 13}" text-anchor="end">{name}</text>',
            f'<rect x="{left}" y="{y}" width="{end - left:.0f}" height="17" rx="3" fill="#f0a23b"/>',
            f'<text x="{end + 6:.0f}" y="{y + 13}">{ratio:.1f}×</text>',
        ]
    parts += [
        f'<path d="M{left + unit:.0f} 0v{height - 20}" stroke="#808080" stroke-dasharray="3"/>',
        f'<text x="{left + unit:.0f}" y="{height - 6}" text-anchor="middle">libvips</text>',
    ]
    style = 'font-family="sans-serif" font-size="13" fill="#808080"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="690" height="{height}" {style}>'
    return "\n".join([opening, *parts, "</svg>\n"])
