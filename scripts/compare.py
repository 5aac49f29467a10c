"""Times Tilewright beside its peers, and writes the tables and charts of docs/performance.md.

    jobs      ten whole jobs, file to file, against libvips
    reading   shrinks that need not read all of a file, and a progressive JPEG, against libvips
    scan      a 16-bit scan through six steps to JPEG, against darktable
    filters   filters alone, memory to memory, against libvips, OpenCV and, where they run, its
              OpenCL path and CuPy
    scaling   time for each pixel, and memory, from 40 megapixels up
    raw       a 24-megapixel raw file to JPEG, against LibRaw
    noise     reduce-noise against OpenCV's DCT denoiser
    memory    each developing step on a gigapixel, within a budget
    outputs   a master, a web copy and a thumbnail together, against each alone
    devices   --device auto against cpu and gpu
    coding    folders and scans to JPEG on a GPU, against the CPU and nvJPEG
    archive   JPEG 2000, COG, IIIF and slides, against libvips, OpenJPEG and GDAL

Each figure is the best of several runs. Outputs must agree, or the comparison stops.
"""

import argparse
import os
import re
import tempfile
from pathlib import Path

from comparison import archive, develop, devices, filters, gpu_jobs, jobs, outputs, scaling, scan
from comparison.common import Program

PARTS = {"jobs": jobs.run, "filters": filters.run, "scaling": scaling.run, "devices": devices.run}
PARTS |= {"raw": develop.raw, "noise": develop.noise, "memory": develop.memory, "outputs": outputs.run}
PARTS |= {"reading": jobs.reading, "coding": gpu_jobs.run, "archive": archive.run, "scan": scan.run}
ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--program", type=Path, default=ROOT / "target/release/tilewright")
    parser.add_argument("--picture", type=Path, help="an 8165 x 4915 photograph, instead of the sample")
    parser.add_argument("--write", metavar="MACHINE", help="update the page's section PART-MACHINE")
    arguments = parser.parse_args()

    # In memory where there is room, so that the disk is not what gets timed.
    roomy = os.path.isdir("/dev/shm") and os.statvfs("/dev/shm").f_bavail * 4096 > 2 << 30
    with tempfile.TemporaryDirectory(dir="/dev/shm" if roomy else None) as folder:
        result = PARTS[arguments.part](Program(arguments.program.resolve(), Path(folder), arguments.picture))
    print(result.text)
    if arguments.write:
        name = f"{arguments.part}-{arguments.write}"
        text = result.text
        if result.chart:
            (ROOT / f"docs/images/{name}.svg").write_text(result.chart)
            text = f"![Times as fast as libvips](images/{name}.svg)\n\n{text}"
        page = ROOT / "docs/performance.md"
        section = rf"(?s)(?<=<!-- {re.escape(name)} -->\n).*?(?=<!-- end -->)"
        page.write_text(re.sub(section, lambda _: f"\n{text}\n\n", page.read_text(), count=1))


if __name__ == "__main__":
    main()
