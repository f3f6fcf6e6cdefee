"""Run every benchmark, or those named: `python -m benchmarks core files`."""

import sys
from importlib import import_module
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))  # The reader of NIST's files is there.

_HELPERS = {"__main__", "measure", "real_series"}
ALL = sorted({file.stem for file in Path(__file__).parent.glob("*.py")} - _HELPERS)

for name in sys.argv[1:] or ALL:
    if name.startswith("nist") and not (folder := import_module("support").REFERENCE).is_dir():
        print(f"\nSkipped {name}: NIST's files are not in {folder / 'nist'}.")
    else:
        import_module(f"benchmarks.{name}").main()
