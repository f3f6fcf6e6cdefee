"""Formulas fitted on the same rows, or fits as they are, with the change between those that nest."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from ridgelab.common.errors import LimitError, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.result import Result
from ridgelab.data import open_source
from ridgelab.data.cells import as_ascii
from ridgelab.estimators.ols import ols
from ridgelab.findings import Finding, distinct
from ridgelab.findings.comparing import FitsOnOtherRows, VerdictDiffers
from ridgelab.findings.inference import UnnamedGroups
from ridgelab.findings.logistic import TwoValuedResponse
from ridgelab.findings.model import RowsOfOtherModels
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.saved.files import load
from ridgelab.inference.estimates import term_tests
from ridgelab.inference.reading import sums_for_tests
from ridgelab.model import Model
from ridgelab.model.problem.assignment import row_numbers
from ridgelab.model.problem.family import BINOMIAL
from ridgelab.model.problem.sums import summed
from ridgelab.model.spec import KEYWORDS
from ridgelab.study.side_by_side.nesting import Change, changes
from ridgelab.study.side_by_side.stars import (
    Stars,
    by_named_errors,
    by_verdicts,
    differing_verdicts,
    named_errors,
    unnamed_groups,
)

MAX_MODELS = 50
"""A table of more models side by side is refused."""


@dataclass(frozen=True, eq=False, repr=False)
class Models(Result):
    kind = "models"

    models: tuple[Fit, ...]
    changes: tuple[Change, ...]
    stars: tuple[Stars, ...]
    differing: tuple[VerdictDiffers, ...]
    grouped: tuple[UnnamedGroups, ...] = ()
    options: Mapping[str, object] | None = None
    """Those that repeat it, if every model came from a formula."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What was found in reading. Each fit has its own findings too."""
        own = (found for fit in self.models for found in fit.data.findings)
        counts = [fit.summary.n for fit in self.models]
        other = [FitsOnOtherRows()] if len(set(counts)) > 1 else []
        read = (found for found in own if not isinstance(found, RowsOfOtherModels))
        linear = (found for fit in self.models for found in fit.notes if isinstance(found, TwoValuedResponse))
        return distinct([*read, *linear, *other, *self.grouped, *self.differing])

    @property
    def inputs(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(path for fit in self.models for path in fit.inputs))

    def shown(self, figures: Collection[str]) -> Iterable[object]:
        return self.models

    def content(self) -> dict[str, object]:
        return {"models": self.models, "changes": self.changes, "stars": self.stars}


def models(
    data: object,
    formulas: object = None,
    *,
    errors: str | None = None,
    level: float = 0.95,
    **options: Any,
) -> Models:
    """Several models side by side, with ΔR² and its test where one lies within another.

    Each of `formulas` is fitted to `data` by least squares, or by logistic regression for the binomial
    family, on the rows that are complete in all of them.
    A `factor()` of a panel's unit or period is absorbed.
    A fit, a study or the path of a saved fit may stand among them, and is shown as it is. A list of those
    alone needs no data: `models([first, second])`.
    `errors` and `level` are as in `ols`, and the other options as in `Model`. Errors that are named earn
    the stars. Otherwise a star is the verdict's.
    """
    items = _items(data if formulas is None else formulas)
    texts = {index: item for index, item in enumerate(items) if _is_formula(item)}
    keywords = {name: options.pop(name, None) for name in KEYWORDS}
    if texts and (formulas is None or data is None or isinstance(data, Model)):
        raise _not_models(type(data).__name__)
    if not texts and any(value is not None for value in (errors, *keywords.values(), *options.values())):
        raise OptionError(
            "option_unused",
            N_("Fits are shown as they are. Give these options to each fit, or give formulas."),
        )
    if texts:
        source = open_source(data, " ".join(texts.values()), **options)
        shared = on_shared_rows(
            [
                Model(source, text, gather_groups=True, absorb_factors=True, **keywords)
                for text in texts.values()
            ]
        )
        for index, model in zip(texts, shared, strict=True):
            items[index] = unshrunken_fit(model, errors, level)
    fits = tuple(map(_fit_of, items))
    given = {**keywords, "errors": errors, "level": None if level == 0.95 else level}
    named = {index for index, fit in enumerate(fits) if named_errors(fit) or (errors and index in texts)}
    grouped = tuple(found for fit in fits for found in unnamed_groups(fit))
    repeating = given if len(texts) == len(fits) else None
    return replace(side_by_side(fits, changes(fits), named), grouped=grouped, options=repeating)


def side_by_side(fits: Sequence[Fit], between: Sequence[Change] = (), named: Collection[int] = ()) -> Models:
    """The fits at the positions `named` take their stars from their own errors."""
    stars = (by_named_errors(fit) if at in named else by_verdicts(fit) for at, fit in enumerate(fits))
    differing = (found for at in sorted(named) for found in differing_verdicts(at + 1, fits[at]))
    return Models(tuple(fits), tuple(between), tuple(stars), tuple(differing))


def unshrunken_fit(model: Model, errors: str | None = None, level: float = 0.95) -> Fit:
    """By least squares or maximum likelihood, and tested on its own terms though a larger model has more."""
    model = model.as_binomial() if model.family == BINOMIAL else model  # `ols` refuses words by itself.
    summed(sums_for_tests(sample := model.as_sample))
    fit = ols(model, level=level, errors=errors)
    return replace(fit, tests=term_tests(sample))


def _items(given: object) -> list[object]:
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]
    if len(items) > MAX_MODELS:
        raise LimitError(
            "too_many_models", N_("At most {limit} models can stand side by side."), limit=MAX_MODELS
        )
    if not items:
        raise _not_models("[]")
    return items


def _is_formula(item: object) -> TypeGuard[str]:
    return isinstance(item, str) and not as_ascii(item).lower().endswith(".json")


def _fit_of(item: object) -> Fit:
    fit = load(item) if isinstance(item, str | os.PathLike) else getattr(item, "fit", item)
    if not isinstance(fit, Fit):
        raise _not_models(type(item).__name__)
    return fit


def _not_models(found: str) -> OptionError:
    return OptionError(
        "not_a_fit",
        N_("models takes a file or frame with a list of formulas, or a list of linear fits, not {found}."),
        found=found,
    )


def on_shared_rows(each: Sequence[Model]) -> Sequence[Model]:
    if not any(model.rows_left_out for model in each):
        return each
    used = [np.concatenate(model.map_rows(lambda rows: [row_numbers(rows)])) for model in each]
    shared = reduce(np.intersect1d, used)
    return [model.without_rows(np.setdiff1d(own, shared)) for model, own in zip(each, used, strict=True)]
