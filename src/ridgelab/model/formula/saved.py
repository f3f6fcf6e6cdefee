"""A design as JSON data. Expressions are kept as text, and are parsed and checked again when read."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import numpy as np

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.data.source import Kind, T
from ridgelab.model.formula.definitions import behind, made_from
from ridgelab.model.formula.design import Design, Feature, Input, Part
from ridgelab.model.formula.evaluate import check
from ridgelab.model.formula.factors import Factor, Level
from ridgelab.model.formula.lags import Clock, PanelRows, Past
from ridgelab.model.formula.lowering import Centre, Lag, centred_in, lags_in
from ridgelab.model.formula.parser import parse_expression
from ridgelab.model.formula.periods import Calendar, Unit
from ridgelab.model.formula.tree import (
    Call,
    Expression,
    Name,
    Number,
    Text,
    calls_in,
    is_plain,
    names_in,
    number_text,
    to_text,
    walk,
)

Saved = dict[str, Any]
"""A JSON object. Its values are checked as they are read."""


def design_to_dict(design: Design) -> Saved:
    position = {factor: index for index, factor in enumerate(design.factors)}

    def saved(part: Part) -> object:
        if isinstance(part, Level):
            return {"factor": position[part.factor], "level": part.level}
        return to_text(part)

    used = dict.fromkeys((*design.wanted, *(lag.column for lag in design.lags)))
    predictors = made_from((name for names in design.sources[:-1] for name in names), design.definitions)
    return {
        "response": to_text(design.left),
        "intercept": design.intercept,
        "inputs": {name: design.inputs[name].kind for name in used},
        "factors": [
            {
                "expression": to_text(factor.expression),
                "kind": factor.kind,
                "levels": list(factor.levels),
                "codes": dict(factor.coded),
                "exact": factor.exact,
            }
            for factor in design.factors
        ],
        "columns": [
            {"name": name, "term": group, "parts": [saved(part) for part in parts]}
            for name, group, parts in design.features
        ],
        "centres": {to_text(inner): design.centres[inner]._asdict() for inner in _centred(design)},
        "value_labels": {name: labels for name in used if (labels := _deciding_labels(design, name))},
        "ranges": {name: list(ends) for name, ends in design.ranges.items() if name in predictors},
        "past": _past_to_dict(design.past, design.lags) if design.past and design.lags else None,
    } | _defined_to_dict(design)


def _defined_to_dict(design: Design) -> Saved:
    """A definition with lags would hold rows, so new rows have to give that variable itself."""
    needed = behind(
        [name for names in (*design.sources, design.also_needed) for name in names], design.definitions
    )
    saved = {
        "limits": {to_text(call): list(design.limits[call]) for call in _winsorized(design)},
        "definitions": {name: design_to_dict(each) for name, each in needed.items() if not each.past},
    }
    return {key: value for key, value in saved.items() if value}


def _winsorized(design: Design) -> list[Call]:
    return [call for expression in design.expressions for call in calls_in(expression, "winsor")]


def _deciding_labels(design: Design, name: str) -> dict[str, str]:
    """The value labels that tell what a term means. The others may be the names of a panel's units."""
    if not (labels := dict(design.inputs[name].value_labels)):
        return {}
    column = Name(name)
    tests = (call.arguments for each in design.expressions for call in calls_in(each, "==", "!="))
    constants = (other.value for side, other in tests if side == column and isinstance(other, Number | Text))
    codes = [value if isinstance(value, str) else number_text(value) for value in constants]
    levels = [
        part.factor for part in design.parts if isinstance(part, Level) and part.factor.expression == column
    ]
    uses = sum(node == column for each in design.expressions for node in walk(each))
    if uses > len(codes) + len(levels):  # It is also used as a number.
        return labels
    return {
        code: label
        for code, label in labels.items()
        if code in codes or any(factor.position(code) >= 0 for factor in set(levels))
    }


def _centred(design: Design) -> list[Expression]:
    return [inner for expression in design.expressions for inner in centred_in(expression)]


def _past_to_dict(past: Past, lags: Sequence[Lag]) -> Saved:
    calendar, last = past.clock.calendar, past.last
    return {
        "calendar": calendar
        and {name: list(x) if isinstance(x, tuple) else x for name, x in vars(calendar).items()},
        "group": past.clock.group,
        "group_labels": dict(past.clock.group_labels),
        "periods": last.periods.tolist(),
        "groups": [last.names[code] for code in last.groups.tolist()],
        "values": {
            lag.column: [
                x if isinstance(x, str | None) or math.isfinite(x) else None
                for x in last.cells[lag.column].tolist()
            ]
            for lag in lags
        },
    }


def design_from_dict(saved: Saved) -> Design:
    try:
        labels = _typed(_typed(saved, dict).get("value_labels", {}), dict)
        inputs = {
            name: Input(_kind(kind), value_labels=_pairs(labels.get(name, {})))
            for name, kind in _typed(saved["inputs"], dict).items()
        }
        texts = {name for name, column in inputs.items() if column.kind == "text"}
        factors = dict(enumerate(_factor(factor, inputs, texts) for factor in _typed(saved["factors"], list)))
        features = tuple(
            _feature(column, factors, inputs, texts) for column in _typed(saved["columns"], list)
        )
        _require(len({feature.name for feature in features}) == len(features))
        _require(len(set(factors.values())) == len(factors))
        centres = {
            _numeric(text, inputs, texts): Centre(*_numbers([centre["mean"], centre["deviation"]]))
            for text, centre in _typed(saved.get("centres", {}), dict).items()
        }
        past = None if saved.get("past") is None else _past(saved["past"], texts)
        if not isinstance(response := _expression(saved["response"], inputs), Name):
            check(response, texts, across_rows=True)
        ranges = {name: _ends(ends) for name, ends in _typed(saved.get("ranges", {}), dict).items()}
        limits = {
            _numeric(text, inputs, texts): _ends(ends)
            for text, ends in _typed(saved.get("limits", {}), dict).items()
        }
        defined = {
            name: design_from_dict(each) for name, each in _typed(saved.get("definitions", {}), dict).items()
        }
        for place, each in enumerate(defined.values()):
            _require(not each.past and each.inputs.keys().isdisjoint(list(defined)[place:]))
        intercept = _typed(saved["intercept"], bool)
        design = Design(
            response,
            features,
            intercept,
            inputs,
            centres,
            past,
            ranges,
            limits,
            defined,
            also_needed=(*defined,),
        )
        _require(all(call in limits for call in _winsorized(design)))
        _require(all(inner in centres for inner in _centred(design)))
        lagged = {use.column for each in design.expressions for use in lags_in(each) if use.periods}
        _require(lagged <= set(past.last.cells if past else ()))
        return design
    except (KeyError, TypeError, IndexError, OverflowError):
        raise DataError(
            "damaged_design",
            N_("The description of the model in the saved fit is damaged. Save the fit again."),
        ) from None


def _require(condition: bool) -> None:
    if not condition:
        raise TypeError


def _typed(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError
    return value


def _numbers(saved: object) -> tuple[float, ...]:
    values = _typed(saved, list)
    _require(all(isinstance(value, int | float) and math.isfinite(value) for value in values))
    return tuple(map(float, values))


def _ends(values: object) -> tuple[float, float]:
    _require(len(ends := _numbers(values)) == 2)
    return ends[0], ends[1]


def _texts(values: object) -> tuple[str, ...]:
    return tuple(_typed(value, str) for value in _typed(values, list))


def _pairs(saved: object) -> tuple[tuple[str, str], ...]:
    return tuple((code, _typed(label, str)) for code, label in _typed(saved, dict).items())


def _calendar(saved: Saved) -> Calendar:
    columns, (step,) = _texts(saved["columns"]), _numbers([saved["step"]])
    times, periods = _numbers(saved["times"]), _numbers(saved["periods"])
    _require(0 < len(columns) <= 3 and 0 < len(times) == len(periods) and step > 0)
    _require(saved["unit"] in get_args(Unit))
    days_late = _typed(saved.get("days_late", 0), int)
    return Calendar(columns, saved["unit"], _typed(saved["coding"], str), step, times, periods, days_late)


def _past(saved: Saved, texts: set[str]) -> Past:
    calendar = None if saved["calendar"] is None else _calendar(saved["calendar"])
    group = None if saved["group"] is None else _typed(saved["group"], str)
    periods, groups = _numbers(saved["periods"]), _texts(saved["groups"])
    cells = {}
    for name, values in _typed(saved["values"], dict).items():
        check_all = _texts if name in texts else _numbers
        check_all([value for value in _typed(values, list) if value is not None])
        _require(len(values) == len(periods) == len(groups))
        cells[name] = np.array(values, dtype=object if name in texts else float)
    codes = {name: code for code, name in enumerate(dict.fromkeys(groups))}
    last = PanelRows(
        np.array(periods), np.array([codes[name] for name in groups], np.intp), tuple(codes), cells
    )
    return Past(Clock(calendar, group, _pairs(saved["group_labels"])), last)


def _kind(value: object) -> Kind:
    kinds: dict[object, Kind] = {kind: kind for kind in get_args(Kind)}
    return kinds[value]


def _expression(text: object, inputs: Mapping[str, Input]) -> Expression:
    text = _typed(text, str)
    expression = Name(text) if is_plain(text) else parse_expression(text)
    names = names_in(expression)
    _require(bool(names) and all(name in inputs for name in names))
    return expression


def _numeric(text: object, inputs: Mapping[str, Input], texts: set[str]) -> Expression:
    check(expression := _expression(text, inputs), texts, across_rows=True)
    return expression


def _factor(saved: Saved, inputs: Mapping[str, Input], texts: set[str]) -> Factor:
    expression = _expression(saved["expression"], inputs)
    if not isinstance(expression, Name):
        check(expression, texts, across_rows=True)
    levels = _texts(saved["levels"])
    _require(0 < len(levels) == len(set(levels)))
    coded, exact = _pairs(saved.get("codes", {})), _typed(saved.get("exact", False), bool)
    _require(all(level in levels for _, level in coded))
    return Factor(expression, _kind(saved["kind"]), levels[0], levels, coded=coded, exact=exact)


def _feature(
    saved: Saved, factors: dict[int, Factor], inputs: Mapping[str, Input], texts: set[str]
) -> Feature:
    parts: list[Part] = []
    for part in _typed(saved["parts"], list):
        if isinstance(part, dict):
            parts.append(Level(factor := factors[part["factor"]], part["level"]))
            _require(part["level"] in factor.levels)
        else:
            parts.append(_numeric(part, inputs, texts))
    _require(bool(parts))
    return Feature(_typed(saved["name"], str), _typed(saved["term"], str), tuple(parts))
