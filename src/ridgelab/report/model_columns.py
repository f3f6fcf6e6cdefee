"""The journals' table of several models: a column each, with standard errors in brackets."""

import math
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from ridgelab.common.i18n import N_, _
from ridgelab.estimators.steps import Step
from ridgelab.findings.inference import FractionalCounts
from ridgelab.findings.logistic import WeightsAsCounts
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.fit.tables import Coefficient
from ridgelab.model.event import probability_of
from ridgelab.model.formula import INTERCEPT
from ridgelab.model.formula.design import identity
from ridgelab.model.problem.family import FitSummary, LogisticSummary
from ridgelab.numerics.significance import ratio
from ridgelab.report.document import Cell, Column, Table, WithError
from ridgelab.report.fit import is_least_squares
from ridgelab.report.look import current_look
from ridgelab.report.method_names import TEST_NAMES, method_name
from ridgelab.report.numbers import (
    count,
    fixed,
    p_value,
    r_squared,
    starred,
    starred_p,
    stars_note,
    table_figure,
)
from ridgelab.report.phrases import Names, joined, listed
from ridgelab.report.wording import of_kind
from ridgelab.study.side_by_side.models import Models
from ridgelab.study.side_by_side.nesting import Change
from ridgelab.study.side_by_side.stars import Stars, named_errors

Key = TypeVar("Key", bound=Hashable)

MAX_LEVEL_ROWS = 12
"""On a page, a factor with more coefficients than this is one row of "Yes" in a table of models."""

_AS_TESTED = object()
"""With a term's key, the key of the row for the estimate that its test was about."""

_ERRORS = {
    None: N_("Standard errors are in brackets."),
    "test": N_("Standard errors are in brackets. An estimate that was tested has that of its test."),
    "hc3": N_("HC3 standard errors are in brackets."),
    "cluster": N_("Clustered (CR2) standard errors are in brackets."),
    "cr1": N_("Clustered (CR1) standard errors are in brackets."),
    "hc1": N_("Robust (HC1) standard errors are in brackets."),
    "newey-west": N_("Newey–West standard errors are in brackets."),
}
_OTHER_TESTS = {
    "likelihood_ratio": N_("the likelihood-ratio test"),
    "alexander_govern": N_("the Alexander–Govern test for unequal variances"),
}
_STARS = {
    "series": N_(
        "The stars are those of the series test, which allows for the rows' trends and their order."
    ),
    "cluster": N_("The stars are those of the cluster-robust test, which allows for the rows' groups."),
    "robust": N_("The stars are those of the robust test: the larger of the classical p and that by HC3."),
    "errors": N_("The stars follow from the standard errors that are shown."),
    None: N_("There are no stars, since the model has no test that suits its rows, or was saved without it."),
}


@dataclass(frozen=True)
class ModelColumn(Generic[Key]):
    """One model in a table of several."""

    header: Column
    cells: Mapping[Key, Cell]
    """By the key of the row. A term that the model lacks has none."""
    foot: Mapping[str, Cell] = field(default_factory=dict)
    """The figures of the whole model, by their titles."""


def models_table(
    caption: str,
    stubs: Mapping[Key, str],
    models: Sequence[ModelColumn[Key]],
    notes: Iterable[str | None],
) -> Table:
    """A column for each model, and a row for each of the `stubs`. The foot has what any of them has."""
    rows = [[stub, *(model.cells.get(key) for model in models)] for key, stub in stubs.items()]
    titles = dict.fromkeys(title for model in models for title in model.foot)
    foot = [[title, *cells] for title in titles if any(cells := [model.foot.get(title) for model in models])]
    columns = [Column(_("Term")), *(model.header for model in models)]
    return Table(caption, columns, rows, [*filter(None, notes)], preview=len(rows), foot=foot)


@dataclass(frozen=True)
class Regression:
    """A model as the journals show it: each coefficient with its stars, over its standard error."""

    fit: Fit
    """The fit itself, or the one that this is a step towards."""
    terms: Sequence[Coefficient]
    stars: Stars
    goodness: FitSummary | LogisticSummary | Step
    change: Change | Step | None = None
    against: int = 0
    """The number of the model that `change` is from."""
    method: str | None = None
    title: str = ""
    """What stands after its number."""
    omitted: Collection[str] = ()
    """Terms whose coefficients are not to be shown."""
    centres: bool = True
    """Whether center(x) and x have a row each."""

    @property
    def is_classical(self) -> bool:
        return self.stars.test == "errors" and named_errors(self.fit) is None

    @cached_property
    def errors(self) -> str | None:
        """Whose errors are shown. The classical ones fail for dependent rows, and for sampling weights."""
        weighted = (
            of_kind(self.fit.findings, FractionalCounts, WeightsAsCounts) or self.fit.data.weighting.sampling
        )
        unsupported = self.stars.test in ("series", "cluster") or (self.stars.test == "robust" and weighted)
        return "test" if unsupported else named_errors(self.fit)

    @cached_property
    def keys(self) -> dict[str, Hashable]:
        """What each term shares with the same term of another model, however that spells it.

        Absorbed effects take the place of the constant, and a standardized one is 0.
        """
        keys: dict[str, Hashable] = {}
        for feature in self.fit.design.features:  # One model may hold both spellings.
            key = identity(feature, centres=self.centres)
            keys[feature.name] = feature.name if key in keys.values() else key
        no_constant = self.absorbed or current_look().standardized
        terms = (row.term for row in self.terms if not (no_constant and row.term == INTERCEPT))
        return {term: keys.get(term, term) for term in terms}

    @property
    def absorbed(self) -> Sequence[str]:
        return self.fit.data.described.get("absorbed") or ()

    def cells(self) -> dict[Hashable, Cell]:
        """The stars stand with the estimate that was tested, which has a row of its own if it differs."""
        tests = {row.term: row for row in self.stars.terms}
        cells: dict[Hashable, Cell] = {}
        for row in (row for row in self.terms if row.term in self.keys):
            key, tested, unit = self.keys[row.term], tests.get(row.term), shown_unit(row)
            if row.term in self.omitted or math.isnan(row.estimate):
                cells[key] = _("omitted")
            elif tested is None or tested.own_row:
                cells[key] = _with_error(row.estimate, row.std_error, unit)
            else:
                error = tested.std_error if self.errors == "test" else row.std_error
                cells[key] = _with_error(row.estimate, error, unit, tested.p_value)
            if tested and tested.own_row and row.term not in self.omitted:
                cells[_AS_TESTED, key] = _with_error(tested.estimate, tested.std_error, unit, tested.p_value)
        return cells

    def foot(self, names_the_other: bool) -> dict[str, Cell]:
        """Every model has every title, so that they keep their order."""
        change, goodness = self.change, self.goodness
        foot: dict[str, Cell] = {_("Method"): self.method, "n": count(self.fit.summary.n)}
        if isinstance(goodness, LogisticSummary):
            foot |= {
                _("−2 log-likelihood"): fixed(goodness.deviance, 2),
                _("Nagelkerke R²"): r_squared(goodness.nagelkerke),
            }
        else:
            foot |= self._shares(goodness)
        foot[_("Compared with")] = f"({self.against})" if change and names_the_other else None
        return foot | self._change(change) if change else foot

    def _shares(self, goodness: FitSummary | Step) -> dict[str, Cell]:
        """F is that of the errors which are shown."""
        share = goodness.explained if isinstance(goodness, FitSummary) else goodness.r_squared
        title = _("Within R²") if self.absorbed else "R²" if self.fit.summary.centred else _("Uncentred R²")
        shares: dict[str, Cell] = dict.fromkeys(["R²", _("Within R²"), _("Uncentred R²")])
        overall = self.absorbed and isinstance(goodness, FitSummary)
        f = math.nan
        if isinstance(goodness, FitSummary) and not self.fit.shrunken:
            f = self.stars.f if self.errors else goodness.f
        return shares | {
            title: r_squared(share),
            _("Overall R²"): r_squared(goodness.r_squared) if overall else None,
            _("Adjusted R²"): None if self.absorbed else r_squared(goodness.adj_r_squared),
            "F": table_figure(f),
        }

    @property
    def test_of_change(self) -> str | None:
        return self.change.test if isinstance(self.change, Change) else None

    @property
    def suits_classical_change(self) -> bool:
        """Whether ΔF is shown. It is not for dependent rows or sampling weights, if their own test is."""
        return self.test_of_change is None or (self.test_of_change == "robust" and self.errors != "test")

    def _change(self, change: Change | Step) -> dict[str, Cell]:
        cells: dict[str, Cell] = {"ΔR²": r_squared(change.r_squared_change)}
        test = self.test_of_change
        if isinstance(change, Change) and test == "likelihood_ratio":
            cells |= {
                _("Likelihood ratio χ²"): table_figure(change.chi_squared),
                "df": count(change.df_change),
            }
        elif self.suits_classical_change and not math.isnan(change.f_change):
            cells |= {
                "ΔF": table_figure(change.f_change),
                _("df of ΔF"): f"{change.df_change}, {count(change.df_residual)}",
                _("p of ΔF"): starred_p(change.p_change) if self.is_classical else p_value(change.p_change),
            }
        if isinstance(change, Change) and test and not self.is_classical:
            cells[_("p of the change")] = starred_p(change.p_test)
        return cells

    @property
    def change_note(self) -> str | None:
        if not self.change or self.is_classical:
            return None
        if test := self.test_of_change:
            return _(
                "The p of the change is that of {test}, for the terms that differ.", test=change_test(test)
            )
        return _(
            "ΔF is the classical test, which takes the rows as independent with equal variance, so it has "
            "no star."
        )


def change_test(test: str) -> str:
    """The name of a test of a difference between models."""
    return _({**TEST_NAMES, **_OTHER_TESTS}[test])


def shown_unit(row: Coefficient) -> float:
    """What turns a coefficient or its error into the figure that the look asks for."""
    return ratio(row.standardized, row.estimate) if current_look().standardized else 1.0


def regressions_of(result: Models) -> list[Regression]:
    changes = {change.model: change for change in result.changes}
    named = not all(map(is_least_squares, result.models)) or len({fit.family for fit in result.models}) > 1
    # Centring changes what a slope means only beside a product or a power that is not centred.
    keys = (identity(feature) for fit in result.models for feature in fit.design.features)
    centres = any((key[1:] or "^" in key[0]) and "center(" not in "".join(key) for key in keys)
    return [
        Regression(
            fit,
            fit.terms,
            stars,
            fit.summary,
            changes.get(at),
            changes[at].against if at in changes else 0,
            method_name(fit.estimator, fit.ridge_k) if named else None,
            centres=centres,
        )
        for at, (fit, stars) in enumerate(zip(result.models, result.stars, strict=True), 1)
    ]


class Headings(Protocol):
    """What a table of models calls things."""

    def term(self, fit: Fit, term: str) -> str: ...
    def response(self, fit: Fit) -> str: ...
    def column(self, name: str) -> str:
        """A column of the data."""


@dataclass(frozen=True)
class _ByLabels:
    names: Names

    def term(self, fit: Fit, term: str) -> str:
        return self.names.cell(term)

    def response(self, fit: Fit) -> str:
        return self.names.drawn(fit.design.response)

    def column(self, name: str) -> str:
        return self.names.drawn(name)


def regressions_table(
    caption: str,
    models: Sequence[Regression],
    headings: Headings | None = None,
    *,
    beside: Sequence[ModelColumn[Hashable]] = (),
    notes: Sequence[str | None] = (),
    in_full: Collection[str] = (),
) -> Table:
    """The journals' table, with the constant last, and then the columns `beside` the models.

    No term is cut. But on a page a factor of many levels is one row, unless its variable is `in_full`.
    """
    labels = {term: label for model in models for term, label in model.fit.data.labels.items()}
    called = headings or _ByLabels(Names(labels))
    skips = any(model.change and model.against != before for before, model in enumerate(models))
    cells, feet = [model.cells() for model in models], [model.foot(skips) for model in models]
    terms: dict[Hashable, str] = {}
    for model in models:
        terms |= {key: called.term(model.fit, term) for term, key in model.keys.items() if key not in terms}

    def table(folded: Sequence[Mapping[str, str]]) -> Table:
        """`folded` has, for each model, the column of the data that stands for some of its terms."""
        hidden = {model.keys.get(term) for model, own in zip(models, folded, strict=True) for term in own}
        stubs: dict[Hashable, str] = {}
        for key in sorted((key for key in terms if key not in hidden), key=lambda key: key == INTERCEPT):
            stubs[key] = terms[key]
            if any((_AS_TESTED, key) in own for own in cells):
                stubs[_AS_TESTED, key] = _("{term}, as tested", term=terms[key])
        effects = _effects_rows(
            [[*m.absorbed, *own.values()] for m, own in zip(models, folded, strict=True)], called
        )
        columns = [
            ModelColumn(Column(f"({at}) {model.title}".strip(), called.response(model.fit)), own, yes | foot)
            for at, (model, own, yes, foot) in enumerate(zip(models, cells, effects, feet, strict=True), 1)
        ]
        doubled = any(key not in terms for key in stubs)
        return models_table(caption, stubs, [*columns, *beside], [*_notes(models, doubled, called), *notes])

    long = {names for model in models for names in _long_factors(model) if set(names).isdisjoint(in_full)}
    whole, folded = table([{}] * len(models)), [_terms_of(model, long) for model in models]
    return replace(whole, narrower=table(folded)) if any(folded) else whole


def _long_factors(model: Regression) -> Iterator[tuple[str, ...]]:
    """The variables of the factors that have many levels, are a panel's periods, or are absorbed."""
    design, structure = model.fit.design, model.fit.data.structure
    periods = (structure.time,) if structure.kind == "panel" else None
    for columns in design.groups.values():
        names, absorbed = (
            design.variables[columns[0]],
            model.absorbed and not model.fit.in_fit[[*columns]].any(),
        )
        if len(columns) > (1 if names == periods or absorbed else MAX_LEVEL_ROWS):
            yield names


def _terms_of(model: Regression, factors: Collection[tuple[str, ...]]) -> dict[str, str]:
    """Each term of these factors, with the factor's name."""
    held = zip(model.fit.design.names, model.fit.design.variables, strict=True)
    return {term: ":".join(names) for term, names in held if names in factors and term in model.keys}


def _effects_rows(effects: Sequence[Sequence[str]], called: Headings) -> list[dict[str, Cell]]:
    """For each model, whether it has the effects that any of them has."""
    titles = {
        name: _("{columns} fixed effects", columns=" × ".join(map(called.column, name.split(":"))))
        for own in effects
        for name in own
    }
    return [
        {title: _("Yes") if name in own else _("No") for name, title in titles.items()} for own in effects
    ]


def _notes(models: Sequence[Regression], doubled: bool, called: Headings) -> Iterator[str | None]:
    def of_stars(test: str | None) -> str:
        return (
            _(_STARS[test])
            if test in _STARS
            else _("The stars are those of {test}.", test=_(TEST_NAMES[str(test)]))
        )

    if current_look().standardized:
        yield _("The coefficients and their errors are standardized.")
    if modelled := dict.fromkeys(
        probability_of(model.fit.design, model.goodness.event)
        for model in models
        if isinstance(model.goodness, LogisticSummary)
    ):
        yield _("The coefficients of a logistic fit are in log odds of {events}.", events=listed([*modelled]))
    errors = (
        None if model.errors == "test" and not doubled else _(_ERRORS[model.errors]) for model in models
    )
    yield _for_each([each or _("The standard errors in brackets are those of the test.") for each in errors])
    yield _for_each([of_stars(model.stars.test) for model in models])
    if clusters := dict.fromkeys(model.stars.cluster for model in models if model.stars.cluster):
        yield _("The rows are clustered by {columns}.", columns=listed([*map(called.column, clusters)]))
    if doubled:
        yield _(
            "Where the test has an estimate of its own, that stands in the row “as tested”, with the stars."
        )
    if any(model.omitted or not model.fit.in_fit.all() for model in models):
        yield _("A term is omitted where it is constant, or cannot be told apart from the others.")
    yield stars_note() if any(model.stars.test for model in models) else None
    yield from dict.fromkeys(model.change_note for model in models)


def _with_error(estimate: float, error: float, unit: float, p: float = math.nan) -> Cell:
    return WithError(starred(table_figure(estimate * unit), p), table_figure(error * unit))


def _for_each(notes: Sequence[str]) -> str:
    """Each model's note once, after the numbers of the models that it is for unless it is for all."""
    numbers: dict[str, str] = {}
    for at, note in enumerate(notes, 1):
        numbers[note] = f"{numbers.get(note, '')}({at})"
    return joined(*(joined(which if len(numbers) > 1 else None, note) for note, which in numbers.items()))
