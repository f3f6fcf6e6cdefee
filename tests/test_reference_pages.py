"""The pages of docs/reference are those that the code gives."""

import runpy

from support import ROOT


def test_the_reference_is_current():
    written = {path.name: path.read_text("utf-8") for path in (ROOT / "docs" / "reference").iterdir()}
    assert written == runpy.run_path(str(ROOT / "tools" / "reference.py"))["pages"](), "run make reference"
