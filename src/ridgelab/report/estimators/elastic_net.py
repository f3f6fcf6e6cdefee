"""The elastic net and the lasso: their path, and their penalty in other software."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ridgelab.common.i18n import N_, _
from ridgelab.estimators.elastic_net import DeviancePoint, NetSettings, NetTables, PathPoint
from ridgelab.estimators.ridge import LogisticEquivalents
from ridgelab.fitting.fit import Fit
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.report.charts import Axis, Layer, Line, Mark, XYChart
from ridgelab.report.document import Block, Cell, Figure, Paragraph, Table
from ridgelab.report.estimators import (
    RULE_NAMES,
    Particulars,
    Validated,
    calls_table,
    error_chart,
    error_heading,
    mixed_rows_note,
)
from ridgelab.report.estimators.penalized import HELD_OUT_DEVIANCE, OTHER_SCALES, logistic_calls
from ridgelab.report.layout import MAX_ACROSS, Field, of_largest, table
from ridgelab.report.numbers import count, fixed, k_value, marked, number, r_squared
from ridgelab.report.phrases import Names, joined, r_squared_title

NAME = N_("Elastic net")

NetFit = Fit[NetSettings, NetTables]
Point = PathPoint | DeviancePoint

# How many terms the table of the path has room for, and how many of its rows a page shows.
_MAX_COLUMNS, _MAX_ROWS = 8, 20


def particulars(fit: NetFit) -> Particulars:
    title = _("Elastic net regression") if fit.family == GAUSSIAN else _("Logistic elastic net regression")
    return penalized(fit, title, fit.settings.l1_ratio)


def penalized(fit: NetFit, title: str, l1_ratio: float | None) -> Particulars:
    """`l1_ratio` is None for the lasso, which has no such option."""
    settings = fit.settings
    return Particulars(
        title,
        _introduction(fit, l1_ratio),
        {"penalty": settings.rule or settings.penalty, "l1_ratio": l1_ratio, "seed": settings.seed or None},
        _tuning(fit),
        [_path_table(fit), *_figures(fit), *_equivalents(fit)],
    )


def _tuning(fit: NetFit) -> str:
    return _("penalty = {penalty}", penalty=k_value(fit.settings.penalty))


def _introduction(fit: NetFit, l1_ratio: float | None) -> str:
    rule, penalty = fit.settings.rule, k_value(fit.settings.penalty)
    if rule is None:
        origin = _("The penalty was set to {penalty}.", penalty=penalty)
    else:
        origin = _("The penalty {penalty} was chosen by {rule}.", penalty=penalty, rule=_(RULE_NAMES[rule]))
    share = _("The lasso's share of it is {ratio}.", ratio=k_value(l1_ratio))
    kept = _(
        "The fit keeps {kept} of the {total} terms.", kept=int((fit.slopes != 0).sum()), total=len(fit.slopes)
    )
    return joined(origin, None if l1_ratio is None else share, kept)


def _largest_terms(fit: NetFit, limit: int) -> list[str]:
    """Of the terms on the path, those that are largest in the fit, and then anywhere along it."""
    sizes: dict[str, float] = {}
    for point in fit.tables.path:
        sizes |= {term: max(abs(value), sizes.get(term, 0)) for term, value in point.standardized.items()}
    own = dict(zip(fit.design.names, abs(fit.standardized).tolist(), strict=True))
    chosen = set(sorted(sizes, key=lambda term: (-own[term], -sizes[term]))[:limit])
    return [term for term in fit.design.names if term in chosen]


def _shown_points(path: Sequence[Point], penalty: float) -> list[Point]:
    """Both ends, the chosen one, and those where the terms change, thinned to what a page has room for."""
    changes = [
        at for at in range(1, len(path)) if path[at].standardized.keys() != path[at - 1].standardized.keys()
    ]
    thinned = changes[:: math.ceil(len(changes) / _MAX_ROWS) or 1]
    return [
        point
        for at, point in enumerate(path)
        if at in (0, len(path) - 1, *thinned) or point.penalty == penalty
    ]


def _path_table(fit: NetFit) -> Table:
    names, chosen, terms = Names(fit.data.labels), fit.settings.penalty, _largest_terms(fit, _MAX_COLUMNS)

    def coefficient(term: str, row: Point) -> Cell:
        return number(row.standardized.get(term, 0.0), digits=3)

    fields: list[Field[Point]] = [
        Field(_("Penalty"), lambda row: marked(number(row.penalty), "†" if row.penalty == chosen else "")),
        Field(_("Terms kept"), lambda row: count(len(row.standardized))),
        Field(
            r_squared_title(fit.data.described.get("absorbed")),
            lambda row: r_squared(row.r_squared) if isinstance(row, PathPoint) else None,
        ),
        Field(_("Deviance"), lambda row: None if isinstance(row, PathPoint) else fixed(row.deviance, 3)),
        Field(_error_heading(fit), lambda row: number(_errors(row).rmse)),
        *(
            Field(names.short(term), partial(coefficient, term), _("Standardized coefficient"))
            for term in terms
        ),
    ]
    rows = _shown_points(fit.tables.path, chosen)
    notes = [
        _("† The penalty of this fit.") if any(row.penalty == chosen for row in rows) else None,
        _(
            "The rows are penalties at which terms enter or leave. The JSON output has every term at all "
            "{count} penalties.",
            count=len(fit.tables.path),
        ),
        _validation_note(fit) if fit.settings.rule else None,
    ]
    return table(_("The fit along the path of penalties"), rows, fields, notes)


def _errors(point: Point) -> Validated:
    """The error by which the rule chose, and that less and plus one standard error."""
    if isinstance(point, PathPoint):
        return point
    mean, margin = point.cv_deviance, point.cv_std_error
    return PathPoint(point.penalty, point.standardized, math.nan, mean, mean - margin, mean + margin)


def _error_heading(fit: NetFit) -> str:
    if fit.family == GAUSSIAN:
        return error_heading(fit.settings.rule)
    return "GCV" if fit.settings.rule == "gcv" else _(HELD_OUT_DEVIANCE)


def _validation_note(fit: NetFit) -> str | None:
    if fit.family == GAUSSIAN or fit.settings.rule == "gcv":
        return mixed_rows_note(fit)
    if fit.settings.seed is None:
        return _("The held-out deviance is the mean over the rows, by approximate leave-one-out.")
    return _("The held-out deviance is the mean over the rows, by folds that keep any groups whole.")


def _figures(fit: NetFit) -> list[Block]:
    path, settings = fit.tables.path, fit.settings
    axis, penalties = Axis(_("Penalty (logarithmic scale)"), "log"), [point.penalty for point in path]
    shown, entered = _largest_terms(fit, MAX_ACROSS), {term for point in path for term in point.standardized}
    caption = of_largest(_("Standardized coefficients against the penalty"), len(entered))

    def coefficients() -> XYChart:
        names = Names(fit.data.labels)
        layers: list[Layer] = [
            Line(penalties, [point.standardized.get(term, 0.0) for point in path], names.drawn(term))
            for term in shown
        ]
        if penalties[-1] <= settings.penalty <= penalties[0]:
            layers.append(Mark("x", settings.penalty, _tuning(fit)))
        return XYChart(axis, Axis(_("Standardized coefficient")), [Mark("y", 0), *layers])

    def errors() -> XYChart:
        chart = error_chart(axis, penalties, list(map(_errors, path)), settings.penalty, settings.rule)
        return replace(chart, y=Axis(_error_heading(fit)))

    figures: list[Block] = [Figure("path", caption, coefficients)] if shown else []
    if settings.rule:
        figures.append(Figure("error", _("Error of prediction against the penalty"), errors))
    return figures


def _equivalents(fit: NetFit) -> list[Block]:
    if isinstance(same := fit.tables.equivalents, LogisticEquivalents):
        return logistic_calls(fit, same)
    alpha = f"alpha={same.sklearn_alpha:.12g}"
    python = f"Lasso({alpha}"
    if fit.settings.l1_ratio < 1:
        python = f"ElasticNet({alpha}, l1_ratio={same.sklearn_l1_ratio:.12g}"
    r = f"glmnet(x, y, alpha={same.glmnet_alpha:.12g}, lambda={same.glmnet_lambda:.12g}"
    rows = [
        ["scikit-learn: StandardScaler", f"{python}, tol=1e-14, max_iter=10_000_000)"],
        ["R", f"{r}, thresh=1e-24, maxit=1e9)"],
    ]
    weighted = fit.data.weighting.names
    note = _("Pass the weights as sample_weight to both steps in scikit-learn, and as weights in glmnet.")
    return [Paragraph(_(OTHER_SCALES)), calls_table(rows, [note] if weighted else [])]
