"""What several outputs of one picture cost together, beside each alone."""

from .common import RUNS, Program, Result, table

OUTPUTS = {
    "Master": 'name = "master"\nformat = "tif"\ndepth = 16',
    "Web": 'name = "web"\nformat = "jpg"\nsteps = ["resize:width=2048", "profile:srgb", "sharpen:0.6"]',
    "Thumbnail": 'name = "small"\nformat = "jpg"\nsteps = ["resize:width=400", "profile:srgb"]',
}
EDITS = [["exposure:0.3"], ["negative"], ["clarity:0.3", "sharpen:1"]]


def run(program: Program) -> Result:
    program.source(6000, 4000).write_to_file(str(program.folder / "in.jpg"), Q=92)

    def seconds(steps: list[str], outputs: list[str]) -> float:
        recipe = "version = 2\n" + "".join(f"[[output]]\n{output}\n" for output in outputs)
        (program.folder / "outputs.toml").write_text(recipe)
        options = ("--recipe=outputs.toml", "--device=cpu", "--overwrite")
        return min(program.run("run", "in.jpg", "out", *steps, *options).seconds for _ in range(RUNS))

    rows = []
    for steps in EDITS:
        alone = [seconds(steps, [output]) for output in OUTPUTS.values()]
        together = seconds(steps, list(OUTPUTS.values()))
        figures = [*alone, together, together / max(alone)]
        rows.append([f"`{' '.join(steps)}`", *(f"{figure:.2f}" for figure in figures)])
    return Result(table(["Seconds", *OUTPUTS, "Together", "Times the dearest"], rows))
