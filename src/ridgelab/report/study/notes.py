"""What is addressed to the author: every finding that the chapter does not put to the reader."""

from collections.abc import Iterator

from ridgelab.errors import Option
from ridgelab.findings import (
    Finding,
    choosing_k,
    collinearity,
    fit,
    inference,
    model,
    reading_trace,
    residuals,
    selection,
)
from ridgelab.findings import study as concluded
from ridgelab.i18n import _
from ridgelab.report import forecast
from ridgelab.report.numbers import k_value
from ridgelab.report.page import source_sentence
from ridgelab.report.phrases import MAX_LISTED, Names, listed
from ridgelab.report.study.notation import MAX_ROWS, row_name
from ridgelab.report.wording import worded
from ridgelab.study.study import Study

_MAX_ALIKE = 3

_IN_THE_CHAPTER = (
    choosing_k.GcvRaised,
    choosing_k.KCapped,
    choosing_k.KRejected,
    choosing_k.KUnbounded,
    collinearity.HighVif,
    collinearity.NearDependence,
    collinearity.NoCollinearity,
    collinearity.RemovedByCentring,
    concluded.ClassicalOnly,
    concluded.OlsWillDo,
    concluded.PredictionError,
    concluded.RidgeOnly,
    concluded.SignificantButLeftOut,
    concluded.SignNotTheTests,
    fit.SignAgainstCorrelation,
    fit.SignFromShrinkage,
    fit.StrongestPairsOnly,
    inference.LaggedResponse,
    inference.NoVerdict,
    inference.SeasonsLeftOut,
    inference.TwoGroups,
    model.FactorBaseline,
    model.NoLeastSquares,
    reading_trace.Curve,
    reading_trace.TraceCalm,
    reading_trace.TraceWild,
    residuals.NonNormal,
    residuals.UnequalVariance,
    selection.ConditionalOnSelection,
    selection.NothingDropped,
    selection.SmallerModel,
    selection.TermDropped,
    selection.UnstableSelection,
)
_ABOUT_ROWS = (residuals.InfluentialRows, residuals.OutlyingRows, residuals.LeverageOne)


def notes(study: Study) -> list[str]:
    """Those about the reading of the data come first."""
    said: tuple[type[Finding], ...] = (*_IN_THE_CHAPTER, *_ABOUT_ROWS)
    if study.model.structure.kind != "independent":
        said += (residuals.Autocorrelation,)
    origin, left = study.model.origin, [each for each in study.findings if not isinstance(each, said)]
    left += forecast.notes(study.forecast) if study.forecast else []
    source = source_sentence(origin) if origin.encoding_guessed or origin.sheet else None
    found = [source, *worded(left, Names(study.model.labels), _MAX_ALIKE), *_rows(study), *_advice(study)]
    return list(filter(None, found))


def _rows(study: Study) -> Iterator[str]:
    """A row goes by its year or name, as in the chapter."""
    labels = {row.row: row.label for row in study.accuracy.rows} if study.accuracy.named else {}
    for found in (each for each in study.findings if isinstance(each, _ABOUT_ROWS)):
        names = [row_name(row, labels.get(row)) for row in found.rows[:MAX_LISTED]]
        rows = listed(names, found.count)
        if isinstance(found, residuals.InfluentialRows):
            yield _(
                "The fit depends heavily on {rows} (Cook's distance). Check the values there, and whether "
                "the conclusions hold without them.",
                rows=rows,
            )
        elif isinstance(found, residuals.OutlyingRows):
            yield _(
                "The residual is larger than chance explains for {rows}. Check for errors in the data.",
                rows=rows,
            )
        else:
            yield _("Part of the fit is decided by {rows} alone, as by a category with one row.", rows=rows)


def _advice(study: Study) -> Iterator[str]:
    if len(study.model.names) > MAX_ROWS:
        yield _("The tables are cut short. Save as .csv or .xlsx for all their rows.")
    for found in study.findings:
        if isinstance(found, choosing_k.KRejected):
            yield _(
                "The data support a ridge parameter of at most {cap}. {option} chooses one within that "
                "limit.",
                cap=k_value(found.cap),
                option=Option("k", "trace"),
            )
        elif (
            isinstance(found, concluded.OlsWillDo) and found.ridge_predicts_better and not study.fit.shrunken
        ):
            yield _(
                "Ridge would predict somewhat better than least squares here. To use it, give {option}.",
                option=Option("k", "gcv"),
            )
    if (
        study.fit.method == "ridge"
        and study.ridge.settings.rule == "gcv"
        and study.ols
        and study.shown_traces[-1].unsettled
    ):
        yield _(
            "The default k serves prediction. For coefficients that are steadier to interpret, try {trace} "
            "or {select}.",
            trace=Option("k", "trace"),
            select=Option("select"),
        )
