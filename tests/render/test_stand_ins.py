import io
from contextlib import redirect_stdout

import pytest
from support import AVIATION

import ridgelab as rl
from ridgelab.report.document import Column, Document, Table
from ridgelab.report.numbers import number
from ridgelab.report.render import terminal
from ridgelab.report.render.stand_ins import spelled


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("−1 –2 ‑3 －4", "-1 -2 -3 -4"),
        ("10⁻¹² x⁴ X₁ ½", "10^-12 x^4 X1 1/2"),
        ("β ≠ 0, ΔR², ŷ, é", "beta != 0, DeltaR^2, y^, e"),
        ("人 ≮ 1", r"\u4eba \u226e 1"),
    ],
)
def test_a_stand_in_keeps_the_meaning(text, plain):
    assert spelled(text, "ascii") == plain


@pytest.mark.parametrize("encoding", ["gbk", "cp1252", "cp932", "ascii"])
def test_a_fit_prints_in_any_encoding(encoding):
    fit = rl.ridge(rl.Model(AVIATION, "y ~ . - year"), k=0.08)
    with redirect_stdout(stream := io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)):
        print(fit)
        whole = fit.text()
    printed = stream.buffer.getvalue().decode(encoding)
    assert "?" not in printed
    assert printed.count(" -") >= whole.count(" -") > 0
    assert "ŷ" in whole or "y\u0302" in whole


def test_stand_ins_leave_columns_in_line():
    table = Table("T", [Column("a"), Column("R²")], [["σ", number(-1.5)], ["x", number(2.5)]])
    lines = terminal.render(Document("T", "en", [table]), encoding="ascii").splitlines()
    assert lines[-5:] == ["a         R^2", "-------------", "sigma  -1.500", "x       2.500", "-------------"]
