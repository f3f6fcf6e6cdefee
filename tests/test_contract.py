"""What every result promises, in every format and language."""

import csv
import html
import io
import json
import re
from functools import cache
from itertools import cycle, product
from pathlib import Path
from tempfile import TemporaryDirectory

import docx
import numpy as np
import openpyxl
import pytest
from support import AVIATION

import ridgelab as rl
from ridgelab import report
from ridgelab.common.i18n import LANGUAGES
from ridgelab.fitting.diagnostics.residuals import with_rows
from ridgelab.report import output
from ridgelab.report.document import MINUS, Number
from ridgelab.report.render import figures

MARKUP = "<img src=x>"
year, y, x1, x2, x3, x4, x5 = np.genfromtxt(AVIATION, delimiter=",", skip_header=1).T
DATA = {"y": y, "=1+1": x1, "消费": x2, MARKUP: x3, "a_b$%|": x4, "x5": np.append(x5[:-1], np.nan)}
SERIES = {"year": year, "y": y, "=1+1": x1, MARKUP: x3}
SCENARIOS = {"scenario": [MARKUP], "from": [1994], "to": [1998], "=1+1": ["5%"], MARKUP: ["1%"]}


@cache
def model():
    return rl.Model(DATA, "y ~ .")


def reloaded(fit):
    with TemporaryDirectory() as folder:
        return rl.load(fit.save(Path(folder, "fit.json")))


RESULTS = {
    "describe": lambda: rl.describe(DATA),
    "correlations": lambda: rl.correlations(model()),
    "reliability": lambda: rl.reliability(DATA, {"x": f"mean(`=1+1`, 消费, `{MARKUP}`)"}),
    "pairwise": lambda: rl.pairwise_correlations(DATA, "y ~ ."),
    "ols": lambda: rl.ols(model()),
    "simple regression": lambda: rl.ols(rl.Model(DATA, "y ~ `=1+1`")),
    "ols with rows": lambda: with_rows(rl.ols(model())),
    "residuals": lambda: rl.residuals(rl.ridge(model(), k=0.08)),
    "collinearity": lambda: rl.collinearity(model()),
    "trace": lambda: rl.trace(model()),
    "ridge": lambda: rl.ridge(model(), signs={"消费": "+"}),
    "k_rules": lambda: rl.k_rules(model()),
    "generalized_ridge": lambda: rl.generalized_ridge(model()),
    "pcr": lambda: rl.pcr(model()),
    "stein": lambda: rl.stein(model()),
    "latent_root": lambda: rl.latent_root(model()),
    "liu": lambda: rl.liu(model()),
    "lasso": lambda: rl.lasso(model()),
    "elastic_net": lambda: rl.elastic_net(model()),
    "pls": lambda: rl.pls(model()),
    "models": lambda: rl.models(DATA, ["y ~ 消费", "y ~ ."]),
    "forecast": lambda: rl.forecast(rl.ridge(rl.Model(SERIES, "y ~ . - year"), k=0.08), SCENARIOS),
    "compare": lambda: rl.compare(model()),
    "simulate": lambda: rl.simulate(model(), replications=10),
    "bootstrap": lambda: rl.bootstrap(model(), replications=10),
    "stepwise": lambda: rl.stepwise(model()),
    "mediation": lambda: rl.mediation(model(), "消费", MARKUP, replications=10),
    "path_analysis": lambda: rl.path_analysis(model(), k=0.08),
    "curve": lambda: rl.curve(DATA, "y ~ 消费", families=["linear", "power"]),
    "nonlinear": lambda: rl.nonlinear(DATA, "y ~ a*消费^b", start={"a": 0.1, "b": 1}),
    "prediction": lambda: rl.ridge(model(), k=0.08).predict(DATA),
    "loaded fit": lambda: reloaded(result("simple regression")),
    "loaded curve": lambda: reloaded(result("nonlinear")),
    "spss": lambda: rl.spss("REGRESSION /DEPENDENT y /METHOD=ENTER 消费 x5.\n", DATA),
    "analyze": lambda: rl.analyze(model(), select=True),
}
SIGNATURES = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF"}
DOCUMENTS = [extension for extension in output.EXTENSIONS if extension not in (*SIGNATURES, ".json")]


@cache
def result(name):
    return RESULTS[name]()


@cache
def any_picture(extension, draw=figures.picture):
    return draw(report.build(result("simple regression")).figures[0], "en", extension)


def text_of(content, extension):
    if extension == ".docx":
        return "\n".join(docx.Document(io.BytesIO(content)).element.xpath("//w:t/text()"))
    text = content.decode("utf-8-sig")
    if extension == ".html":
        assert MARKUP not in text
        return html.unescape(re.sub(r"<[^>]*>", "", text))
    return text


def values_of(content, extension):
    if extension == ".csv":
        cells = (cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row)
        return [float(cell) for cell in cells if re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", cell)]
    cells = [cell for sheet in openpyxl.load_workbook(io.BytesIO(content)) for row in sheet for cell in row]
    assert all(cell.data_type != "f" for cell in cells)
    return [cell.value for cell in cells if isinstance(cell.value, int | float)]


def test_every_kind_of_result_is_here():
    folder = Path(report.__file__).parent
    kinds = {
        path.parent.name if path.stem == "__init__" else path.stem
        for path in folder.rglob("*.py")
        if "\ndef document(" in path.read_text(encoding="utf-8")
    }
    assert kinds == {result(name).kind for name in RESULTS}


@pytest.mark.parametrize("name", RESULTS)
def test_json_is_strict_and_the_same_in_every_language(name):
    record = result(name).to_dict()
    assert json.loads(json.dumps(record, allow_nan=False)) == record
    assert all(re.fullmatch(r"[a-z_]+", finding["code"]) for finding in record["findings"])
    assert len({output.encode(result(name), ".json", lang=lang)[0] for lang in LANGUAGES}) == 1


@pytest.mark.parametrize(("name", "lang"), list(product(RESULTS, LANGUAGES)))
def test_the_words_are_finished(name, lang):
    text = result(name).text(lang=lang)
    prose = text.partition("import ridgelab")[0]
    assert not re.search(r"\b(None|nan|inf|np\.\w+)\b|\{\w+\}|\(Intercept\)", prose)


@pytest.mark.parametrize(
    ("name", "lang", "extension"),
    [
        (name, LANGUAGES[(row + column) % len(LANGUAGES)], extension)
        for (row, name), (column, extension) in product(enumerate(RESULTS), enumerate(DOCUMENTS))
    ],
)
def test_every_format_holds_the_numbers(name, lang, extension, monkeypatch):
    """The languages take turns, so that each meets every result and every format."""
    # Drawing is slow, and has its own test below.
    monkeypatch.setattr(figures, "picture", lambda figure, lang, extension: any_picture(extension))
    content, _beside = output.encode(result(name), extension, lang=lang)
    rows = [table.rows[0] for table in report.build(result(name), lang).tables]
    cells = [getattr(cell, "estimate", cell) for row in rows for cell in row]
    cells = [cell for cell in cells if isinstance(cell, Number) and np.isfinite(cell.value)]
    assert cells
    if extension in (".csv", ".xlsx"):
        values = np.array(values_of(content, extension))
        assert [cell for cell in cells if not np.isclose(values, cell.value, rtol=1e-14, atol=0).any()] == []
    else:
        text = text_of(content, extension)
        assert [cell for cell in cells if cell.text.strip(f"<+{MINUS}%").partition("E")[0] not in text] == []


@pytest.mark.parametrize("name", RESULTS)
def test_every_figure_is_drawn(name):
    """Each in one language and format, which take turns."""
    names = [figure.name for figure in report.build(result(name)).figures]
    assert len(set(names)) == len(names)
    turns = cycle(zip(LANGUAGES[::-1], SIGNATURES, strict=True))
    for figure, (lang, extension) in zip(names, turns, strict=False):
        content, _beside = output.encode(result(name), extension, lang=lang, figure=figure)
        assert content.startswith(SIGNATURES[extension])


@pytest.mark.parametrize("name", RESULTS)
def test_a_notebook_shows_the_tables(name):
    shown = result(name)._repr_html_()
    assert shown.count("<table") >= len(report.build(result(name)).tables) > 0
    assert MARKUP not in shown
