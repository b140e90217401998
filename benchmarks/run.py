"""Print the benchmark as Markdown: every section, or those named as arguments."""

import importlib
import platform
import sys
import warnings

from harness import SHARED

import retropack

SECTIONS = (
    "sizes",
    "speed",
    "scan",
    "growth",
    "process",
    "spectrum",
)

if __name__ == "__main__":
    if not (SHARED / "corpus").is_dir():
        sys.exit(f"The benchmark measures real assets, and there are none in {SHARED}; see docs/benchmarks.md.")
    warnings.simplefilter("ignore", retropack.HardwareWarning)
    build = "compiled" if retropack.COMPILED else "NOT COMPILED"
    print(f"retropack {retropack.__version__}, {build}, Python {platform.python_version()}, {platform.machine()}")
    for section in sys.argv[1:] or SECTIONS:
        importlib.import_module(section).report()
