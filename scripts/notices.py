"""Prints the licences of all that is in the program, for a package. Run it from the project's root."""

import json
import re
import subprocess
import sys
from pathlib import Path

NOTICE = re.compile(r"(?i)(un)?licen[cs]e|copying|copyright|notice|patents")
PREFACE = """\
Tilewright is under the MIT licence or the Apache licence 2.0, at your choice.

It includes the works listed below, and Rust's standard library, which is under the same two licences. The
rawler crate is under the LGPL 2.1: to link another version of it, build the program from its source.

Each text follows the names of the works that come with it. A crate that comes with none is under the
standard terms of the licence that is named, and the copyright is its authors'.
"""


def cargo(*words: str) -> str:
    return subprocess.run(["cargo", *words, "--locked"], check=True, stdout=subprocess.PIPE).stdout.decode()


def notices_in(folder: Path) -> list[Path]:
    """Those of the C code and the fonts that a crate carries are among them."""
    found = []
    for file in sorted(folder.rglob("*")):
        is_of_a_font = file.parent.name == "fonts" and file.suffix == ".txt"
        is_shipped = "tests" not in file.relative_to(folder).parts and file.suffix != ".rs"
        if file.is_file() and is_shipped and (NOTICE.match(file.name) or is_of_a_font):
            found.append(file)
    return found


def main() -> None:
    target = sys.argv[1]
    tree = cargo("tree", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()[1:]}
    works = {"Tilewright": [Path("LICENSE-MIT"), Path("LICENSE-APACHE")]}
    works |= {f"The font {file.name.split('-')[0]}": [file] for file in notices_in(Path("assets"))}
    listing = []
    for crate in json.loads(cargo("metadata", "--format-version=1", "--filter-platform", target))["packages"]:
        if (crate["name"], f"v{crate['version']}") in linked:
            name = f"{crate['name']} {crate['version']}"
            works[name] = notices_in(Path(crate["manifest_path"]).parent)
            authors = "" if works[name] else f", by {', '.join(crate['authors']) or crate['repository']}"
            listing.append(f"{name}: {crate['license'] or 'see its text'}{authors}")

    owners: dict[str, list[str]] = {}
    for name, files in works.items():
        for file in files:
            owners.setdefault(file.read_text("utf-8", "replace").strip(), []).append(name)
    parts = [PREFACE, "\n".join(listing)]
    parts += [f"{'=' * 79}\n{', '.join(names)}\n{'=' * 79}\n\n{text}" for text, names in owners.items()]
    sys.stdout.buffer.write(("\n\n".join(parts) + "\n").encode())


if __name__ == "__main__":
    main()
