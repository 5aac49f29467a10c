"""Whether --device auto picks well: light and heavy jobs on a small and a large file."""

import json

from .common import Program, Result, table


def run(program: Program) -> Result:
    has_gpu = any(device["type"] == "gpu" for device in json.loads(program.run("devices", "--json").stdout))
    choices = ["auto", "cpu", "gpu"] if has_gpu else ["auto", "cpu"]
    rows = []
    for width, height in ((2000, 1000), (8165, 4915)):
        program.source(width, height).write_to_file(str(program.folder / "in.tif"))
        for step in ("invert", "blur:3", "denoise:3", "denoise:8"):
            times: dict[str, list[float]] = {choice: [] for choice in choices}
            for choice in choices * 3:
                (program.folder / "out.tif").unlink(missing_ok=True)
                job = ("run", "in.tif", "out.tif", step, "--compression=none", f"--device={choice}")
                times[choice].append(program.run(*job).seconds)
            best = [min(times[choice]) for choice in choices]
            figures = [*(f"{seconds:.3f}" for seconds in best), f"{best[0] / min(best[1:]):.2f}"]
            rows.append([f"`{step}`, {width * height / 1e6:.0f} MP", *figures])
    return Result(table(["Seconds", *choices, "auto / best"], rows))
