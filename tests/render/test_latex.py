import re
import shutil
import subprocess

import pytest
from documents import AWKWARD, EAST_ASIAN, coefficients, matrix, sample

from ridgelab.report.render import latex
from ridgelab.report.render.latex.characters import escape

LONG = "A label that goes on for much longer than any column could be wide, " * 2


def test_special_characters_are_escaped():
    assert escape(r"a_b$% \input{z} --k R² λ") == (
        r"a\_b\$\% \textbackslash{}input\{z\} -{}-k R\textsuperscript{2} \ensuremath{\lambda}"
    )


@pytest.mark.parametrize(
    ("names", "lang", "engine"),
    [(["ŷ", "größe ≤ 1"], "en", "pdflatex"), (["x", "年份"], "en", "xelatex"), (["x", "y"], "ja", "xelatex")],
)
def test_the_first_line_names_the_engine(names, lang, engine):
    source, _ = latex.render(sample(names, lang, charts=()))
    assert source.startswith(f"% !TEX program = {engine}\n")


@pytest.mark.skipif(
    not (shutil.which("xelatex") and shutil.which("pdftotext")), reason="needs TeX and Poppler"
)
@pytest.mark.parametrize(("names", "lang"), [(AWKWARD, "en"), (AWKWARD + EAST_ASIAN, "zh")])
def test_it_compiles_fits_and_shows_names_as_typed(tmp_path, names, lang):
    source, files = latex.render(sample(names, lang, extra=[matrix(40, 14), coefficients([LONG] * 20)]))
    for name, content in {"report.tex": source.encode(), **files}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    engine = source.split("\n")[0].split()[-1]
    subprocess.run(
        [engine, "-interaction=nonstopmode", "report"], cwd=tmp_path, check=True, capture_output=True
    )
    log = (tmp_path / "report.log").read_text(errors="replace")
    assert not re.findall("Overfull.*|Missing character.*", log)
    text = subprocess.check_output(["pdftotext", "report.pdf", "-"], cwd=tmp_path, encoding="utf-8")
    assert [name for name in names if name.replace(" ", "") not in text.replace(" ", "").splitlines()] == []
