"""Where new rows stand in the time and the groups of a fit."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ridgelab.data import Block
from ridgelab.data.source import ColumnValues
from ridgelab.inference.intervals import SeriesModel
from ridgelab.inference.panels import NO_GROUP
from ridgelab.model import Structure
from ridgelab.model.formula.functions import is_missing
from ridgelab.model.formula.periods import Calendar, Cells
from ridgelab.numerics.dd import Array, Mask

_FORECAST = re.compile(
    r"[\s(（]*(?:[预預予][测測计計想估][值値]?|見込み?|見通し|推計値?|[计計规規][划画劃]|目[标標]"
    r"|forecast|projected|projection|estimated?|plan|target|(?<=\d)[efp])[)）]?\s*$",
    re.IGNORECASE,
)
"""How people mark a period to come, as in 2030年预测 or 2030E."""

_CODINGS = {"quarter": ("yyyyq", "yyyyqq", "yyyymm"), "month": ("yyyymm",)}


class NewPlaces(NamedTuple):
    periods: Array
    """NaN where a row has no time that can be read."""
    unreadable: Mask
    """Where its time is there all the same."""
    groups: NDArray[np.intp]
    """As `SeriesModel.intervals` takes them."""
    withheld: bool
    """Whether the fit was saved without the names of its groups."""


def placed(block: Block, structure: Structure, *models: SeriesModel | None) -> NewPlaces:
    """`models` are of the same rows, so any that exists knows the groups."""
    periods, unreadable = structure.periods_of(block), np.zeros(block.size, dtype=bool)
    if structure.calendar and all(name in block.values for name in structure.wanted):
        given = ~np.any([is_missing(block.values[name]) for name in structure.wanted], axis=0)
        if (unread := given & np.isnan(periods)).any():
            cells = {name: _unmarked(block.values[name][unread]) for name in structure.wanted}
            periods[unread] = _in_any_coding(structure.calendar, cells)
        unreadable = given & np.isnan(periods)
    panel = next((model.panel for model in models if model and model.panel), None)
    groups = np.full(block.size, NO_GROUP)
    if panel and not panel.withheld and structure.group and structure.group in block.values:
        groups = panel.positions(block.values[structure.group])
    return NewPlaces(periods, unreadable, groups, bool(panel and panel.withheld))


def _unmarked(cells: ColumnValues) -> ColumnValues:
    if cells.dtype != object:
        return cells
    return np.array([_FORECAST.sub("", text[:100]) for text in cells.tolist()], dtype=object)


def _in_any_coding(calendar: Calendar, cells: Cells) -> Array:
    """The data's dates may be typed as numbers in the new rows, such as 202203."""
    periods = calendar.periods_of(cells)
    if len(calendar.columns) == 1:
        for coding in (*_CODINGS.get(calendar.unit, ()), "yyyymmdd"):
            periods = np.where(np.isnan(periods), replace(calendar, coding=coding).periods_of(cells), periods)
    return periods
