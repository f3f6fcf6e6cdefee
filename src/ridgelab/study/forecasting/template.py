"""An empty table of scenarios for a fit, to be filled in."""

from collections.abc import Sequence
from dataclasses import dataclass

from ridgelab.model import Model
from ridgelab.study.forecasting.headers import headers_of
from ridgelab.study.forecasting.scenarios import drivers_of

_PERIODS = 10


@dataclass(frozen=True)
class Template:
    variables: tuple[str, ...]
    """Those that still need a column."""
    span: tuple[str, str] | None
    """The first and last of the next periods, where the rows have a calendar."""


def template(model: Model, columns: Sequence[str] = ()) -> Template:
    """`columns` are those that the table has already. A series works out its own time."""
    structure, places = model.structure, model.places
    clock = structure.wanted if structure.kind == "series" else ()
    needed = [name for name in drivers_of(model.design) if name not in clock]
    present = headers_of(needed, model.labels, list(columns))
    span = None
    if structure.calendar and places is not None and places.periods is not None:
        last = float(places.periods.max())
        span = str(structure.label(last + 1)), str(structure.label(last + _PERIODS))
    return Template(tuple(name for name in needed if name not in present), span)
