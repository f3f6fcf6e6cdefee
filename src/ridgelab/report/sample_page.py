"""What the reports of `nonlinear` and `curve` share."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from ridgelab.common.i18n import _
from ridgelab.fitting.nonlinear.plotted import Scatter
from ridgelab.fitting.nonlinear.sample import Sample
from ridgelab.fitting.nonlinear.tables import Parameter
from ridgelab.numerics.thinning import MAX_POINTS
from ridgelab.report.charts import Axis
from ridgelab.report.document import Block, Cell, Document
from ridgelab.report.layout import Field
from ridgelab.report.numbers import DOUBLE_DIGITS, estimate, number, p_value
from ridgelab.report.page import page, rows_sentence, source_sentence, weighting_sentence
from ridgelab.report.phrases import Names, confidence_title, paragraph
from ridgelab.report.reproduce import Options, reproducing_on_data
from ridgelab.report.wording import bullets

T = TypeVar("T")


def sample_page(
    title: str, sample: Sample, body: Iterable[Block], function: str, options: Options
) -> Document:
    """What was read, then `body`, then how to repeat `ridgelab.<function>(data, formula, **options)`."""
    names, weighting, origin = Names(sample.labels), sample.weighting, sample.source.origin
    opening = paragraph(
        source_sentence(origin),
        _("The response is {response}.", response=names(sample.response)),
        rows_sentence(len(sample.numbers), sample.omitted.count),
        weighting_sentence(weighting.weights, weighting.frequencies, sample.n),
    )
    overruled = sample.source.frequencies and "none"
    frequencies = None if weighting.by_file else weighting.frequencies or overruled
    options = {"weights": weighting.weights, "frequencies": frequencies, **options}
    closing = reproducing_on_data(origin, function, sample.formula, options)
    return page(title, [*opening, *bullets(sample.findings, names), *body, *closing])


def parameter_fields(
    row_of: Callable[[T], Parameter], digits: Callable[[T], int], level: float
) -> Sequence[Field[T]]:
    interval = confidence_title(level)

    def shown(key: str, fewest: Callable[[T], int]) -> Callable[[T], Cell]:
        def cell(record: T) -> Cell:
            row = row_of(record)
            return number(getattr(row, key), digits=max(fewest(record), _telling_digits(row)))

        return cell

    return [
        Field(_("Parameter"), lambda record: row_of(record).term),
        Field(_("Estimate"), shown("estimate", lambda record: max(digits(record), 6))),
        Field(_("Standard error"), lambda record: number(row_of(record).std_error)),
        Field("t", lambda record: estimate(row_of(record).statistic)),
        Field("p", lambda record: p_value(row_of(record).p_value)),
        Field(_("Lower"), shown("conf_low", lambda record: 4), interval),
        Field(_("Upper"), shown("conf_high", lambda record: 4), interval),
    ]


def _telling_digits(row: Parameter) -> int:
    """Enough to reach the second digit of the standard error, which a year or a peak's position needs."""
    if not (row.estimate and 0 < row.std_error < math.inf):
        return 0
    places = math.floor(math.log10(abs(row.estimate))) - math.floor(math.log10(row.std_error))
    return min(places + 2, DOUBLE_DIGITS)


def with_thinning_note(caption: str, sample: Sample) -> str:
    if len(sample.numbers) <= MAX_POINTS:
        return caption
    return _("{caption} ({count} rows drawn at random)", caption=caption, count=MAX_POINTS)


def predictor_axis(label: str, scatter: Scatter) -> Axis:
    return Axis(label, "log") if scatter.logarithmic else Axis(label)
