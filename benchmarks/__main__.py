"""Run every benchmark, or those named: `python -m benchmarks core files`."""

import sys
from importlib import import_module
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))  # The reader of NIST's files is there.

ALL = [
    "nist_linear",
    "nist_nonlinear",
    "core",
    "leave_one_out",
    "start_up",
    "files",
    "whole_study",
    "predicting",
    "excel",
    "many_terms",
    "sparse",
    "moving_k",
    "k_rules",
    "interval_coverage",
    "verdicts",
    "effect_intervals",
    "prediction_error",
    "forecasts",
    "fed_back",
    "missing_codes",
    "totals",
    "panel_coverage",
    "nonlinear_search",
]

for name in sys.argv[1:] or ALL:
    if name.startswith("nist") and not (folder := import_module("support").REFERENCE).is_dir():
        print(f"\nSkipped {name}: NIST's files are not in {folder / 'nist'}.")
    else:
        import_module(f"benchmarks.{name}").main()
