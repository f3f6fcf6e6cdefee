import re

import pytest
from support import AVIATION

from ridgelab.cli import main


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("--lnag", ["--lang"]), ("--freq", ["--frequencies"]), ("--Weight", ["--weights"])]
    + [(typed, []) for typed in ("--scale", "--lambda", "--speed-up", "--label", "--shape")],
)
def test_only_a_likely_option_is_suggested(typed, meant, capsys):
    assert main(["ridge", str(AVIATION), "y ~ x1", typed, "1"]) == 2
    assert re.findall(r"Did you mean (.*)\?", capsys.readouterr().err) == meant
