"""A variable's effect and its verdict, in sentences."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from ridgelab.common.i18n import N_, _, current_language
from ridgelab.report.document import Number
from ridgelab.report.look import current_look
from ridgelab.report.method_names import TEST_NAMES
from ridgelab.report.numbers import brief, digits_between, number, p_clause
from ridgelab.report.phrases import joined, listed, with_unit
from ridgelab.report.study.notation import Notation
from ridgelab.study.effect_rows import (
    Contrast,
    Effect,
    SimpleSlope,
    Size,
    Source,
    rows_trend,
    source_of,
)
from ridgelab.study.effects import Profile
from ridgelab.study.study import Study
from ridgelab.study.variables import response_logarithm

MAX_CONTRASTS = 6
"""The chapter compares this many categories of a factor with its baseline. Of more, it gives the range."""

_TURNS = {
    "peak": N_(
        "The curve rises to a peak at {at} and then falls, and that turning point lies within the data."
    ),
    "trough": N_(
        "The curve falls to a low at {at} and then rises, and that turning point lies within the data."
    ),
}
_ELASTICITIES = {
    True: N_("{elasticity} for {variable}"),
    False: N_("{elasticity} for {variable} at the means"),
}
_ELASTICITY = {
    True: N_("the elasticity for {variable} is {elasticity}: a rise of 1% goes with {change}"),
    False: N_("the elasticity for {variable} at the means is {elasticity}: a rise of 1% goes with {change}"),
}
_RISE = {
    True: N_("a rise of {step} in {variable} goes with {change}"),
    False: N_("a rise of {step} in {variable} at the means goes with {change}"),
}
_PLACES = {-1: N_("mean − 1 SD"), 0: N_("mean"), 1: N_("mean + 1 SD")}
_LEFT_OUT = {
    "dropped": N_("The variable {variable} is not in the final equation."),
    "zero": N_("The coefficient of {variable} is zero in the final equation."),
    "aliased": N_("The variable {variable} has no effect of its own, being constant or fixed by the others."),
    "absorbed": N_("The fixed effects absorb {variable}, so it has no coefficient of its own."),
}


def name_of_test(study: Study) -> str:
    if rows_trend(study.effects) and study.effects[0].test == "robust":
        return _("the robust test and the series test together")
    return _(TEST_NAMES[study.effects[0].test])


def by_weight(effects: Sequence[Effect]) -> list[Effect]:
    """The significant first, and within each kind the largest by share of R², or else by coefficient."""

    def weight(row: Effect) -> float:
        return row.largest_standardized if math.isnan(row.share) else row.share

    return sorted(effects, key=lambda row: (not row.significant, -weight(row)))


def _difference(value: object, unit: str) -> str:
    if unit not in ("%", "％"):
        return with_unit(value, unit)
    return _("1 percentage point") if str(value) == "1" else _("{value} percentage points", value=value)


def _rounded(value: float, size: Size) -> Number | None:
    """A figure of this size, with enough digits to tell the ends of its interval apart."""
    digits = current_look().digits or max(3, digits_between(size.test_change_low, size.test_change_high))
    return number(value, digits=digits)


def _with_interval(text: object, source: Source, low: object, high: object) -> str:
    if source == "equation":
        return _("{figure} (the data allow {low} to {high})", figure=text, low=low, high=high)
    return _("{figure} (95% interval {low} to {high})", figure=text, low=low, high=high)


def _elasticity(size: Size, source: Source, worded: Callable[[object], object] = str) -> str:
    """The figure, `worded`, and then its interval."""
    figures = (size.quoted(source), size.test_change_low, size.test_change_high)
    shown, low, high = (_rounded(100 * figure, size) for figure in figures)
    return str(worded(shown)) if size.supported is None else _with_interval(worded(shown), source, low, high)


class EffectWords:
    measure, caption = N_("Effect"), N_("Effects on {response}, and their tests")
    _DIFFERENCES = N_("for {variable}, the difference in {response} from “{baseline}” is {differences}")
    _RANGE = N_("for {variable}, the difference in {response} from “{baseline}” runs from {low} to {high}")
    _MODERATED = N_("the effect at each value of {moderator} is {effects}")

    def __init__(self, study: Study, notation: Notation) -> None:
        self._study, self._notation, self._kind_of = study, notation, study.model.design.kind_of
        left, self._relative = study.model.design.left, study.effects[0].relative
        self._own = study.model.design.response_variables[0]
        logged = response_logarithm(left) if self._relative else None
        self.response, self._unit = notation.quantity(logged[0] if logged else left)

    def subject(self, row: Effect) -> str:
        """The variable in a sentence, where the response's own past needs telling from the response."""
        title = self._notation.title(row.variable)
        return _("the earlier {variable}", variable=title) if self.is_past(row) else title

    def is_past(self, row: Effect) -> bool:
        return bool(row.lags) and row.variable == self._own

    def signed(self, change: float, size: Size) -> str:
        """A change in the response, such as −3.1%."""
        return ("+" if change > 0 else "") + self._figure(change, size)

    def cell(self, change: float, size: Size) -> Number | None:
        return None if math.isnan(change) else Number(change, self.signed(change, size))

    def _figure(self, change: float, size: Size) -> str:
        return f"{_rounded(100 * change, size)}%" if self._relative else str(_rounded(change, size))

    def _with_range(self, text: str, size: Size, source: Source) -> str:
        if size.supported is None:
            return text
        low, high = (self.signed(end, size) for end in (size.test_change_low, size.test_change_high))
        return _with_interval(text, source, low, high)

    def _amount(self, template: str, size: Size, source: Source, **values: object) -> str:
        """The signed `amount` in a phrase, and then its interval."""
        figure = size.quoted(source)
        amount = _("not estimable") if math.isnan(figure) else self.signed(figure, size)
        return self._with_range(_(template, amount=amount, **values), size, source)

    def _change(self, size: Size, source: Source) -> str:
        if not (change := size.quoted(source)):
            return _("no change in {response}", response=self.response)
        amount = self._figure(abs(change), size)
        amount = amount if self._relative else _difference(amount, self._unit)
        if change > 0:
            return _("a rise of {amount} in {response}", amount=amount, response=self.response)
        return _("a fall of {amount} in {response}", amount=amount, response=self.response)

    def _change_with_range(self, size: Size, source: Source) -> str:
        """An interval on one side of 0 is in the sizes of that rise or fall. One that spans 0 has signs."""
        change, ends = self._change(size, source), (size.test_change_low, size.test_change_high)
        if ends[0] * ends[1] > 0:
            low, high = (self._figure(end, size) for end in sorted(map(abs, ends)))
            return _with_interval(change, source, low, high)
        return self._with_range(change, size, source)

    def stated(self, claim: str, source: Source) -> str:
        """The claim as a sentence that says whose figure it gives."""
        if source == "test":
            return _("By {test}, {claim}.", test=name_of_test(self._study), claim=claim)
        if source != "both":
            return _("In the equation, {claim}.", claim=claim)
        return f"{claim[0].upper()}{claim[1:]}." if current_language() == "en" else f"{claim}。"

    def step(self, row: Effect, *, bare: bool = False) -> str:
        if row.per == "percent":
            return "1%"
        unit = _("day") if self._kind_of(row.variable) == "date" else self._notation.unit(row.variable)
        return _difference(brief(row.step, 6), unit) if unit or bare or row.step != 1 else _("one unit")

    def value(self, variable: str, at: float | str) -> str:
        """A place on a variable's scale, or a level."""
        if isinstance(at, str):
            return _("“{level}”", level=at)
        return with_unit(brief(at, current_look().digits or 4), self._notation.unit(variable))

    def paragraph(self, row: Effect) -> str:
        """All that the chapter says of a variable. One that the equation lacks is sized if 0 is rejected."""
        if row.status == "fitted":
            return joined(self.size(row), *self._details(row), verdict(row))
        tested = self.size(row) if source_of(row.sizes) == "test" else None
        return joined(_(_LEFT_OUT[row.status], variable=self.subject(row)), verdict(row), tested)

    def size(self, row: Effect) -> str | None:
        """The effect in a sentence or two."""
        growth = _("That is an effect on its growth in each period, and not on its level.")
        return joined(self._size(row), growth if row.on_growth else None)

    def _size(self, row: Effect) -> str | None:
        if row.status != "fitted" and source_of(row.sizes) != "test":
            return _(_LEFT_OUT[row.status], variable=self.subject(row))
        if not row.has_slope:
            return self._contrasts(row) if row.contrasts else None
        variable, source = self.subject(row), row.source
        if row.is_elasticity:
            claim = _(
                _ELASTICITY[row.constant],
                variable=variable,
                elasticity=_elasticity(row, source),
                change=self._change(row, source),
            )
            return self.stated(claim, source)
        values = {"variable": variable, "change": self._change_with_range(row, source)}
        if not row.two_values:
            return self.stated(_(_RISE[row.constant], step=self.step(row), **values), source)
        low, high = (self.value(row.variable, at) for at in row.two_values)
        claim = _(
            "a value of {high} for {variable}, in place of {low}, goes with {change}",
            low=low,
            high=high,
            **values,
        )
        return self.stated(claim, source)

    def elasticities(self, rows: Sequence[Effect]) -> Iterator[str]:
        """Several in one sentence for each source of their figures."""

        def phrase(row: Effect) -> str:
            template, variable = _ELASTICITIES[row.constant], self.subject(row)
            return _elasticity(
                row, row.source, lambda shown: _(template, variable=variable, elasticity=shown)
            )

        for source in dict.fromkeys(row.source for row in rows):
            each = [phrase(row) for row in rows if row.source == source]
            claim = _(
                "the elasticity of {response} is {effects}", response=self.response, effects=listed(each)
            )
            yield self.stated(claim, source)

    def elasticity_sum(self) -> Iterator[str]:
        if (size := self._study.elasticity_sum_test) is None:
            return
        rows = [row for row in self._study.effects if row.is_elasticity and not self.is_past(row)]
        claim = _(
            "the elasticities for {variables} add up to {total}, which is the percentage change in "
            "{response} when they all rise by 1% together",
            variables=self._notation.variables.listed([row.variable for row in rows]),
            total=_elasticity(size, size.source),
            response=self.response,
        )
        yield self.stated(claim, size.source)
        if size.source == "test":
            yield _("The equation's own sum lies outside that interval, and is not to be read as an effect.")
        elif size.source == "equation" and source_of(rows) == "test":
            yield _("The test's own estimates add up to {total}.", total=_rounded(size.test_slope, size))
        if not all(row.constant for row in rows):
            yield _("That sum holds at the means.")

    def _contrasts(self, row: Effect) -> str:
        source, first = source_of(row.contrasts), row.contrasts[0]
        variable = self._notation.title(row.variable)
        values = {"variable": variable, "baseline": first.baseline, "response": self.response}

        def amount(each: Contrast) -> str:
            return self._amount(N_("{amount} for “{level}”"), each, source, level=each.level)

        if first.baseline is None or len(row.contrasts) == 1:
            change = self._change_with_range(first, source)
            template = (
                N_("the condition {level} goes with {change}")
                if first.baseline is None
                else N_("for {variable}, “{level}” in place of “{baseline}” goes with {change}")
            )
            return self.stated(_(template, level=first.level, change=change, **values), source)
        if len(row.contrasts) > MAX_CONTRASTS:
            known = [each for each in row.contrasts if not math.isnan(each.quoted(source))]
            low, high = (end(known, key=lambda each: each.quoted(source)) for end in (min, max))
            claim = _(self._RANGE, low=amount(low), high=amount(high), **values)
            return self.stated(claim, source)
        claim = _(self._DIFFERENCES, differences=listed([amount(each) for each in row.contrasts]), **values)
        return self.stated(claim, source)

    def _details(self, row: Effect) -> Iterator[str]:
        """What follows `size`: the lags, the shape of the curve and the simple slopes."""
        if not row.sizes:
            yield _(
                "The variable {variable} enters through a calculation with steps, so it has no single slope.",
                variable=self._notation.title(row.variable),
            )
        elif row.verdict and source_of(row.sizes) == "untested":
            yield _("These data allow no test of that figure.")
        if len(row.lags) == 1:
            later = _("That effect comes {periods} periods later.", periods=row.lags[0])
            yield _("That effect comes one period later.") if row.lags == (1,) else later
        elif row.lags:
            yield _(
                "That is the sum of its effects over all the lags, up to lag {periods}.", periods=row.lags[-1]
            )
        if row.contrasts and row.has_slope:
            yield self._contrasts(row)
        if not row.constant and (row.two_values or (row.contrasts and not row.has_slope)):
            yield _("That is with the other variables at their means.")
        if row.curved:
            yield self.shape(row)
        for moderator, slopes in groupby(row.simple_slopes, lambda each: each.moderator):
            yield from self._simple_slopes(moderator, list(slopes))

    def _simple_slopes(self, moderator: str, slopes: Sequence[SimpleSlope]) -> Iterator[str]:
        source = source_of(slopes)
        places = [
            self._amount(N_("{amount} at {value}"), each, source, value=self._place(each)) for each in slopes
        ]
        claim = _(self._MODERATED, moderator=self._notation.title(moderator), effects=listed(places))
        yield self.stated(claim, source)
        if source == "test":
            yield _(
                "The equation's own slopes do not all lie within those intervals, and only serve the fit."
            )

    def _place(self, slope: SimpleSlope) -> str:
        value = self.value(slope.moderator, slope.at)
        if slope.deviations is None:
            return value
        return f"{_(_PLACES[slope.deviations])} = {value}"

    def product(self, profile: Profile) -> str:
        """Whether the simple slopes differ, which no verdict says."""
        if math.isnan(profile.p_value):
            return _("The verdicts are about whole variables, and do not test whether these slopes differ.")
        template = (
            N_("By {test}, the slopes differ significantly ({p}).")
            if profile.slopes_differ
            else N_("By {test}, it is not established that the slopes differ ({p}).")
        )
        return _(template, test=name_of_test(self._study), p=p_clause(profile.p_value))

    def _bend(self, row: Effect) -> str:
        if math.isnan(row.bend_p):
            return _("The verdict is about the whole variable, and does not test that the curve turns.")
        if row.bends:
            return _("The curvature is significant ({p}).", p=p_clause(row.bend_p))
        return _(
            "The curvature is not significant ({p}), so the turning point is not established.",
            p=p_clause(row.bend_p),
        )

    def shape(self, row: Effect) -> str:
        reached = [turn for turn in row.turns if turn.reached]
        places = [self.value(row.variable, turn.at) for turn in reached or row.turns]
        if any(turn.supported is False for turn in reached):
            return _(
                "The equation's curve turns at {places}, but {test} rejects that, so it is not to be read "
                "as a turning point.",
                places=listed(places),
                test=name_of_test(self._study),
            )
        if len(reached) > 1:
            several = _(
                "The curve has turning points at {places}, which lie within the data.", places=listed(places)
            )
            return joined(several, self._bend(row))
        if reached:
            return joined(_(_TURNS[reached[0].kind], at=places[0]), self._bend(row))
        return _("The equation's slope changes along the curve, with no turning point within the data.")


def verdict(row: Effect) -> str | None:
    """The only sentence that may call one variable significant."""
    p = p_clause(row.p_value)
    if row.verdict == "classical_only":
        return _(
            "Only the classical test finds this effect ({classical}). The test that suits these data does "
            "not ({p}), so it is not established.",
            classical=p_clause(row.classical_p),
            p=p,
        )
    joint = len(row.terms) > 1
    if row.verdict == "no_evidence" and joint:
        return _("Taken together, its terms are not significant ({p}).", p=p)
    if row.verdict == "no_evidence":
        return _("The effect is not significant ({p}).", p=p)
    if row.verdict is None:
        return None
    if row.status not in ("fitted", "absorbed"):
        return _(
            "Yet it is significant in the model with all the terms ({p}), so the other coefficients may "
            "take up part of its effect.",
            p=p,
        )
    if joint:
        return _("Taken together, its terms are significant ({p}).", p=p)
    return _("The effect is significant ({p}).", p=p)
