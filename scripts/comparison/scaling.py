"""The same job on pictures of one width, from 40 megapixels to 4 gigapixels."""

from .common import Program, Result, table

WIDTH = 16_330


def run(program: Program) -> Result:
    rows = []
    for height, runs in ((2_450, 9), (24_500, 3), (245_000, 1)):
        # JPEG tiles keep even the largest picture small enough to stay in memory.
        source = str(program.folder / "in.tif")
        program.source(WIDTH, height).write_to_file(source, tile=True, compression="jpeg", Q=60, bigtiff=True)
        job = ("run", "in.tif", "out.tif", "blur:2", "--compression=jpeg", "--quality=60", "--tiled")
        results = [program.run(*job, "--device=cpu", "--overwrite") for _ in range(runs)]
        seconds, pixels = min(result.seconds for result in results), WIDTH * height
        figures = [f"{seconds:.2f}", f"{seconds / pixels * 1e9:.2f}", f"{results[0].mebibytes:.0f}"]
        rows.append([f"{pixels / 1e6:,.0f}", *figures])
    return Result(table(["Megapixels", "Seconds", "Nanoseconds a pixel", "Peak MiB"], rows))
