"""Documents built without any fit, for testing the renderers."""

import numpy as np

from ridgelab.common.i18n import language
from ridgelab.report import numbers
from ridgelab.report.charts import (
    Axis,
    Band,
    Bars,
    DotPlot,
    Dots,
    HeatMap,
    Line,
    Mark,
    Panels,
    Points,
    XYChart,
)
from ridgelab.report.citations import cite
from ridgelab.report.document import (
    MINUS,
    AuthorNotes,
    Brackets,
    Bullets,
    Call,
    Code,
    Column,
    Document,
    Equation,
    Figure,
    Fraction,
    Heading,
    Name,
    Operator,
    Paragraph,
    Power,
    References,
    Root,
    Row,
    Table,
    WithError,
    linear_equation,
)
from ridgelab.report.inline import Typeset

AWKWARD = ["=1+1", "<img src=x>", "[bold]x", "a_b$%", "a|b", "$x^2$", "\\input{z}", "_a*b* --&#~"]
EAST_ASIAN = ["国民收入", "消費額①", "鉄道の旅客数"]
THIRD = 0.1 + 0.2  # Needs all 17 digits.


def coefficients(names):
    group = "Unstandardized coefficients"
    columns = [Column("Term"), Column("B", group), Column("Std. error", group), Column("p")]
    values = [THIRD, -0.0077794, 13818876.769, 8.08e-5]
    rows = [
        [
            name,
            numbers.marked(numbers.estimate(values[row % 4]), "**" * (row % 2)),
            numbers.estimate(row + 1.5),
            numbers.p_value(0.3 ** (4 * row + 1)),
        ]
        for row, name in enumerate(names)
    ]
    return Table(f"Coefficients of {names[0]}", columns, rows, [f"** marks {names[-1]}, R² ≤ 1, λ."])


def matrix(rows, columns):
    values = np.random.default_rng(0).normal(size=(rows, columns))
    cells = [[f"row {index}", *map(numbers.estimate, row)] for index, row in enumerate(values)]
    return Table(
        "Matrix", [Column("Row"), *(Column(f"x{index}") for index in range(columns))], cells, ["A note."]
    )


def trace(names):
    k = np.concatenate([[0], np.geomspace(1e-4, 1, 40)])
    starts = np.random.default_rng(1).normal(size=len(names))
    curves = [Line(k, 0.2 + start / (1 + 30 * k), name) for name, start in zip(names, starts, strict=True)]
    marks = [
        Mark("y", 0),
        Mark("x", 0.08, "k = 0.08"),
        Mark("x", 0.09, names[0]),
    ]
    return XYChart(Axis("k", "symlog"), Axis(names[0]), [*curves, *marks])


def heat_map(names):
    values = np.corrcoef(np.random.default_rng(2).normal(size=(len(names), 6)))
    return HeatMap(names, names, values, diverging=True)


def dots(names):
    values = np.linspace(-1, 2, len(names))
    series = [Dots(names[0], values, values - 0.4, values + 0.4), Dots(names[-1], values / 2)]
    return DotPlot(names, Axis(names[1]), series, reference=0)


def panels(names):
    x = np.linspace(0, 1, len(names))
    y = np.random.default_rng(3).normal(x, 0.1)
    bands = [Band(x, x - 0.1, x + 0.1, names[0]), Band(x, x - 0.3, x + 0.3, names[1])]
    return Panels(
        [
            XYChart(Axis(names[0]), Axis(names[1]), [*bands, Line(x, x), Points(x, y)], names[2]),
            XYChart(
                Axis("x"),
                Axis("y"),
                [Points(x + 1.7e9, y * 1e-9, names), Line(x + 1.7e9, x * 1e-9, guide=True)],
                "Q-Q",
            ),
            XYChart(Axis("x"), Axis("n"), [Bars([0, 1, 2, 3], [2, 5, 1])]),
            XYChart(Axis("k"), Axis("VIF", "log"), [Line(x, 2000 ** (1 - x), names[0]), Mark("y", 10, "10")]),
        ]
    )


def equations(names):
    terms = [(numbers.estimate(-424.79), None), *((numbers.estimate(-8.08e-5), Name(name)) for name in names)]
    decay = Call("exp", Row([Operator(MINUS), numbers.estimate(0.3), Name("x")]))
    square = Power(Brackets(Row([Name("x"), Operator("+"), Name("b1")])), numbers.count(2))
    return [
        linear_equation(Name(names[0], hat=True), terms),
        Equation(
            Name("y", hat=True, star=True), Row([Fraction(decay, square), Operator("+"), Root(Name("x"))])
        ),
    ]


def sample(names, lang="en", charts=(trace,), extra=()):
    """Every kind of block, with `names` wherever a user's text can appear."""
    blocks = [
        Heading(names[0]),
        *map(Paragraph, names),
        Bullets(names),
        Heading(names[1], 2),
        coefficients(names),
        *equations(names),
        *(
            Figure(chart.__name__, f"Chart of {names[1]}", lambda chart=chart: chart(names))
            for chart in charts
        ),
        *extra,
        Code(f"ridgelab ols 'data.csv' \"y ~ `{names[1]}`\" --k 0.08"),
    ]
    return Document(f"Report on {names[1]}", lang, blocks)


SENTENCES = {
    "en": "The elasticity of emissions to income is about two thirds, and it holds under each rival fit. ",
    "zh": "碳排放对人均收入的弹性约为三分之二，且在各种稳健性检验中均保持不变。",
    "ja": "排出量の所得に対する弾力性は約3分の2であり、いずれの代替的な推定でも変わらない。",
}


def forecast(names=("Low", "Base", "High")):
    past, future = np.arange(1990, 2017), np.arange(2016, 2036)
    history = 2400 * 1.055 ** (past - 1990)
    layers = [Line(past, history, "Observed", observed=True), Mark("x", 2016)]
    for index, name in enumerate(names):
        path = history[-1] * np.exp(0.01 * (index + 1) * (future - 2016) - 0.001 * (future - 2016) ** 2)
        layers.append(Line(future, path, name, low=0.94 * path, high=1.06 * path))
    return XYChart(Axis("Year", whole=True), Axis("C"), layers)


def journal_table(terms):
    values = [-42.352892, 3.112155, 0.329636, 0.018999, 0.073886, 2.282127]
    show = numbers.column_format(values)
    cells = [WithError(numbers.marked(show(value), "*"), numbers.number(0.108)) for value in values]
    rows = [[term, cell, cell] for term, cell in zip(terms, cells, strict=False)]
    foot = [["n", numbers.count(27), numbers.count(27)], ["R²", numbers.r_squared(0.9951)]]
    return Table("Models", [Column("Term"), Column("(1)"), Column("(2)")], rows, ["A note."], foot=foot)


def chapter(lang):
    """Eight small tables, four figures and about 1,200 words, each cited, with a last page of notes."""
    logs = [Call("ln", Name(letter), bare=True) for letter in "PAT"]
    terms = [*logs, Power(Brackets(logs[1]), numbers.count(2)), Name("X", index="1"), Name("β", index="0")]
    names = list(map(Typeset, terms))
    small = matrix(6, 6)
    rows = [[name, *row[1:]] for name, row in zip(names, small.rows, strict=True)]
    columns = [Column("Term"), *map(Column, names)]
    shown = [
        *(
            Table("Correlations", columns, rows, ["A note."], foot=[["n", numbers.count(27)]])
            for _ in range(7)
        ),
        journal_table(names[:4]),
    ]
    for place, chart in zip((2, 5, 8, 10), (trace, forecast, dots, forecast), strict=True):
        shown.insert(place, Figure(f"chart{place}", "A chart", lambda chart=chart: chart(names[2:5])))
    blocks = [Heading("Summary", role="unnumbered"), Paragraph(SENTENCES[lang] * 8)]
    for place, block in enumerate(shown):
        blocks += [Heading("Section")] * (place % 3 != 1)
        with language(lang):
            blocks += [Paragraph(f"{cite(block)}: {SENTENCES[lang] * 5}"), block]
        if place in (0, 4, 6):
            blocks.append(
                linear_equation(Name("C", hat=True), [(numbers.number(0.33), each) for each in terms])
            )
    work = "Hoerl, A. E. and Kennard, R. W. (1970). Ridge regression."
    blocks += [
        Heading("References", role="unnumbered"),
        References([f"{work} Technometrics, 12, 55–67."] * 4),
    ]
    return Document("A chapter", lang, [*blocks, AuthorNotes(["Check 2002."])], numbered_sections=True)
