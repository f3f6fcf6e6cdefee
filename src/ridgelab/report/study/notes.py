"""What is addressed to the author: every finding that the chapter does not put to the reader."""

from collections.abc import Iterator

from ridgelab.common.errors import Option
from ridgelab.common.i18n import _
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.choosing_k import KRejected
from ridgelab.findings.collinearity import CollinearityRemains
from ridgelab.findings.phrases import MAX_LISTED
from ridgelab.findings.residuals import Autocorrelation, InfluentialRows, OutlyingRows, UnusualRows
from ridgelab.report import forecast
from ridgelab.report.document import AuthorNotes, Block, Paragraph
from ridgelab.report.look import current_look
from ridgelab.report.numbers import brief, k_value
from ridgelab.report.page import source_sentence
from ridgelab.report.phrases import Names, listed
from ridgelab.report.reproduce import look_options, reproducing_study
from ridgelab.report.study import steadiness
from ridgelab.report.study.choice import is_ridge
from ridgelab.report.study.notation import MAX_ROWS, row_name
from ridgelab.report.study.shape import is_about_prediction
from ridgelab.report.study.yes_no.fit import without_dummies
from ridgelab.report.wording import first, of_kind, worded
from ridgelab.study.forecasting.grid import is_grid
from ridgelab.study.rivals import by_trace_rule
from ridgelab.study.study import Study

_MAX_ALIKE = 3


class _Variable(str):
    """Stands in the code for a table that was given in memory."""

    def __repr__(self) -> str:
        return str(self)


def last_page(study: Study) -> list[Block]:
    """The notes. The last of them introduces the command or the study file, which follows."""
    options = dict(study.keywords)
    if study.forecast and not is_grid(study.options.scenarios):
        options["scenarios"] = (
            study.forecast.origin.name if study.forecast.origin.paths else _Variable("scenarios")
        )
    if study.model.inputs:  # In Python, the look is given to `save`.
        options |= look_options(current_look())
    match reproducing_study(study.model, options):
        case [Paragraph(lead), *code]:
            return [AuthorNotes([*notes(study), lead]), *code]
    return [AuthorNotes(notes(study))]


def notes(study: Study) -> list[str]:
    """How to get a steadier fit comes first, where one is needed, and then how the data were read."""
    said: tuple[type[Finding], ...] = (ForReader, UnusualRows)
    if study.model.structure.kind != "independent" or _has_names(study):
        said += (Autocorrelation,)
    found = (*study.findings, *(study.forecast.findings if study.forecast else ()))
    left = [each for each in found if not isinstance(each, said)]
    origin = study.model.origin
    source = source_sentence(origin) if origin.encoding_guessed or origin.sheet else None
    sentences = worded(without_dummies(study, left), Names(study.model.labels), _MAX_ALIKE)
    if study.is_yes_no:
        return list(filter(None, [source, *sentences, _cut_short(study)]))
    return list(filter(None, [steadiness.advice(study), source, *sentences, *_rows(study), *_advice(study)]))


def _has_names(study: Study) -> bool:
    """Rows that are named in words are places or people, so advice about successive periods does not fit."""
    rows = () if study.is_yes_no else study.accuracy.rows
    return bool(rows) and not any(letter.isdigit() for letter in rows[0].label + rows[-1].label)


def _rows(study: Study) -> Iterator[str]:
    """A row goes by its year or name, as in the chapter."""
    labels = {row.row: row.label for row in study.accuracy.rows} if study.accuracy.named else {}
    for found in of_kind(study.findings, UnusualRows):
        names = [row_name(row, labels.get(row)) for row in found.rows[:MAX_LISTED]]
        rows = listed(names, found.count)
        if isinstance(found, InfluentialRows) and study.ols:
            yield _(
                "Least squares depends heavily on {rows} (Cook's distance). Check the values there, and "
                "whether the conclusions hold without them.",
                rows=rows,
            )
        elif isinstance(found, InfluentialRows):
            yield _(
                "The fit depends heavily on {rows} (Cook's distance). Check the values there, and whether "
                "the conclusions hold without them.",
                rows=rows,
            )
        elif isinstance(found, OutlyingRows):
            yield _(
                "The residual is larger than chance explains for {rows}. Check for errors in the data.",
                rows=rows,
            )
        else:
            yield _("Part of the fit is decided by {rows} alone, as by a category with one row.", rows=rows)


def _cut_short(study: Study) -> str | None:
    is_cut = len({*study.model.names} - {*study.period_terms}) > MAX_ROWS
    return _("The tables are cut short. Save as .csv or .xlsx for all their rows.") if is_cut else None


def _advice(study: Study) -> Iterator[str | None]:
    yield _cut_short(study)
    yield from forecast.distance_sentences(study.forecast) if study.forecast else ()
    if rejected := first(study.findings, KRejected):
        yield _(
            "The data support a ridge parameter of at most {cap}. {option} chooses one within that limit.",
            cap=k_value(rejected.cap),
            option=Option("k", "trace"),
        )
    needed = [drop.term for drop in study.drops if drop.significant]
    if needed and study.smaller_model and study.smaller_model.rejected:
        yield _(
            "The data are against dropping {terms}. A term that is named in {option} stays.",
            terms=Names(study.model.labels).listed(needed),
            option=Option("keep"),
        )
    best = study.best_rival if is_about_prediction(study) else None
    if best and not study.fit.shrunken and not study.dropped and best.fit.settings.chosen_by:
        yield _(
            "Ridge predicts better than least squares here, with an RMSE of {rmse} against {own}. To use it, "
            "give {options}.",
            rmse=brief(best.rmse),
            own=brief(study.own.rmse),
            options=steadiness.ridge_options(study, best.fit.settings.chosen_by),
        )
    if _trace_is_steadier(study) and not first(study.conclusions, CollinearityRemains):
        yield _(
            "Some coefficients still move quickly at this k. For steadier ones, give {option}.",
            option=Option("k", "trace"),
        )


def _trace_is_steadier(study: Study) -> bool:
    if not (is_ridge(study) and study.ols and study.shown_traces[-1].unsettled):
        return False
    return (by_trace_rule(study.comparison).fit.ridge_k or 0) > study.ridge.settings.k
