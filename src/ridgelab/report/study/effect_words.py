"""A variable's effect and its verdict, in sentences."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from ridgelab.i18n import N_, _
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.report.look import current_look
from ridgelab.report.numbers import brief, p_clause
from ridgelab.report.phrases import joined, listed, with_unit
from ridgelab.report.study.notation import Notation
from ridgelab.report.study.tables import rounded
from ridgelab.study.effects import Contrast, Effect, SimpleSlope, Turn, rows_trend
from ridgelab.study.study import Study
from ridgelab.study.variables import response_logarithm

MAX_CONTRASTS = 6

_TESTS = {
    "series": N_("the series test"),
    "cluster": N_("the cluster-robust test"),
    "robust": N_("the robust test"),
}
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
    False: N_("{elasticity} for {variable} (at the means)"),
}
_PLACES = {-1: N_("mean − 1 SD"), 0: N_("mean"), 1: N_("mean + 1 SD")}
_LEFT_OUT = {
    "dropped": N_("The variable {variable} is not in the final equation."),
    "zero": N_("The coefficient of {variable} is zero in the final equation."),
    "aliased": N_("The variable {variable} has no effect of its own, being constant or fixed by the others."),
}


def name_of_test(study: Study) -> str:
    if rows_trend(study.effects):
        return _("the robust test and the series test together")
    return _(_TESTS[study.effects[0].test])


def by_weight(effects: Sequence[Effect]) -> list[Effect]:
    """The significant first, and within each kind the largest by share of R², or else by coefficient."""
    return sorted(
        effects,
        key=lambda row: (
            not row.significant,
            -(row.largest_standardized if math.isnan(row.share) else row.share),
        ),
    )


def _difference(value: object, unit: str) -> str:
    if unit not in ("%", "％"):
        return with_unit(value, unit)
    return _("1 percentage point") if str(value) == "1" else _("{value} percentage points", value=value)


class EffectWords:
    def __init__(self, study: Study, notation: Notation) -> None:
        self._study, self._notation, self._inputs = study, notation, study.model.design.inputs
        left, self._relative = study.model.design.left, study.effects[0].relative
        self._own = study.model.design.sources[-1][0]
        logged = response_logarithm(left) if self._relative else None
        self.response, self._unit = notation.quantity(logged[0] if logged else left)

    def subject(self, row: Effect) -> str:
        """The variable in a sentence, where the response's own past needs telling from the response."""
        title = self._notation.title(row.variable)
        return _("the earlier {variable}", variable=title) if self.is_past(row) else title

    def is_past(self, row: Effect) -> bool:
        return bool(row.lags) and row.variable == self._own

    def signed(self, change: float) -> str:
        """A change in the response, such as −3.1%."""
        sign = "+" if change > 0 else ""
        return f"{sign}{rounded(100 * change)}%" if self._relative else f"{sign}{rounded(change)}"

    def _change(self, change: float) -> str:
        if not change:
            return _("no change in {response}", response=self.response)
        size = (
            f"{rounded(100 * abs(change))}%"
            if self._relative
            else _difference(rounded(abs(change)), self._unit)
        )
        if change > 0:
            return _("a rise of {amount} in {response}", amount=size, response=self.response)
        return _("a fall of {amount} in {response}", amount=size, response=self.response)

    def step(self, row: Effect, *, bare: bool = False) -> str:
        if row.per == "percent":
            return "1%"
        unit = _("day") if self._inputs[row.variable].kind == "date" else self._notation.unit(row.variable)
        return _difference(brief(row.step, 6), unit) if unit or bare or row.step != 1 else _("one unit")

    def value(self, variable: str, at: float | str) -> str:
        """A place on a variable's scale, or a level."""
        if isinstance(at, str):
            return _("“{level}”", level=at)
        return with_unit(brief(at, current_look().digits or 4), self._notation.unit(variable))

    def size(self, row: Effect) -> str | None:
        """The effect in one sentence."""
        variable = self.subject(row)
        if row.status != "fitted":
            return _(_LEFT_OUT[row.status], variable=variable)
        if math.isnan(row.change):
            return self._contrasts(row) if row.contrasts else None
        values = {"variable": variable, "change": self._change(row.change)}
        if not math.isnan(row.elasticity):
            if row.constant:
                return _(
                    "The elasticity for {variable} is {elasticity}: a rise of 1% goes with {change}.",
                    elasticity=rounded(row.elasticity),
                    **values,
                )
            return _(
                "At the means, the elasticity for {variable} is {elasticity}: a rise of 1% goes with "
                "{change}.",
                elasticity=rounded(row.elasticity),
                **values,
            )
        if row.two_values:
            low, high = (self.value(row.variable, at) for at in row.two_values)
            return _(
                "A value of {high} for {variable}, in place of {low}, goes with {change}.",
                low=low,
                high=high,
                **values,
            )
        if row.constant:
            return _("A rise of {step} in {variable} goes with {change}.", step=self.step(row), **values)
        return _(
            "At the means, a rise of {step} in {variable} goes with {change}.", step=self.step(row), **values
        )

    def elasticities(self, rows: Sequence[Effect]) -> str:
        """Several in one sentence."""
        each = [
            _(
                _ELASTICITIES[row.constant],
                variable=self.subject(row),
                elasticity=rounded(row.elasticity),
            )
            for row in rows
        ]
        return _("The elasticity of {response} is {effects}.", response=self.response, effects=listed(each))

    def _contrasts(self, row: Effect) -> str:
        variable, first = self._notation.title(row.variable), row.contrasts[0]
        if first.baseline is None:
            return _(
                "The condition {condition} goes with {change}.",
                condition=first.level,
                change=self._change(first.change),
            )
        values = {"variable": variable, "baseline": first.baseline}
        if len(row.contrasts) == 1:
            return _(
                "For {variable}, “{level}” in place of “{baseline}” goes with {change}.",
                level=first.level,
                change=self._change(first.change),
                **values,
            )
        if len(row.contrasts) > MAX_CONTRASTS:
            low, *_between, high = sorted(row.contrasts, key=lambda each: each.change)
            return _(
                "For {variable}, the difference in {response} from “{baseline}” runs from {low} to {high}.",
                response=self.response,
                low=self._contrast(low),
                high=self._contrast(high),
                **values,
            )
        return _(
            "For {variable}, the difference in {response} from “{baseline}” is {differences}.",
            response=self.response,
            differences=listed([self._contrast(each) for each in row.contrasts]),
            **values,
        )

    def _contrast(self, contrast: Contrast) -> str:
        return _("{amount} for “{level}”", amount=self.signed(contrast.change), level=contrast.level)

    def details(self, row: Effect) -> Iterator[str]:
        """What follows `size`: the lags, the shape of the curve and the simple slopes."""
        if row.status != "fitted":
            return
        if math.isnan(row.change) and not row.contrasts:
            yield _(
                "The variable {variable} enters through a calculation with steps, so it has no single slope.",
                variable=self._notation.title(row.variable),
            )
        if len(row.lags) == 1:
            later = _("That effect comes {periods} periods later.", periods=row.lags[0])
            yield _("That effect comes one period later.") if row.lags == (1,) else later
        elif row.lags:
            yield _(
                "That is the sum of its effects over all the lags, up to lag {periods}.", periods=row.lags[-1]
            )
        if row.contrasts and not math.isnan(row.change):
            yield self._contrasts(row)
        if row.contrasts and not row.constant and math.isnan(row.change):
            yield _("That is with the other variables at their means.")
        if row.curved:
            yield self.shape(row)
        for moderator, slopes in groupby(row.simple_slopes, lambda each: each.moderator):
            places = [
                _(
                    "{amount} at {value}",
                    amount=self.signed(each.change),
                    value=self._place(each),
                )
                for each in slopes
            ]
            yield _(
                "The fitted effect varies with {moderator}: it is {effects}.",
                moderator=self._notation.title(moderator),
                effects=listed(places),
            )

    def _place(self, slope: SimpleSlope) -> str:
        value = self.value(slope.moderator, slope.at)
        if slope.deviations is None:
            return value
        return _("{term} ({value})", term=value, value=_(_PLACES[slope.deviations]))

    def product(self, p: float) -> str:
        """Whether the simple slopes differ, which no verdict says."""
        if math.isnan(p):
            return _("The verdicts are about whole variables, and do not test whether these slopes differ.")
        template = (
            N_("By {test}, the slopes differ significantly ({p}).")
            if p < SIGNIFICANCE
            else N_("By {test}, it is not established that the slopes differ ({p}).")
        )
        return _(template, test=name_of_test(self._study), p=p_clause(p))

    def _bend(self, row: Effect) -> str:
        if math.isnan(row.bend_p):
            return _("The verdict is about the whole variable, and does not test that the curve turns.")
        if row.bend_p < SIGNIFICANCE:
            return _("The curvature is significant ({p}).", p=p_clause(row.bend_p))
        return _(
            "The curvature is not significant ({p}), so the turning point is not established.",
            p=p_clause(row.bend_p),
        )

    def shape(self, row: Effect) -> str:
        reached: list[Turn] = [turn for turn in row.turns if turn.reached]
        places = [self.value(row.variable, turn.at) for turn in reached or row.turns]
        if len(reached) > 1:
            several = _(
                "The curve has turning points at {places}, which lie within the data.", places=listed(places)
            )
            return joined(several, self._bend(row))
        if reached:
            return joined(_(_TURNS[reached[0].kind], at=places[0]), self._bend(row))
        return _("The effect changes along the curve, but there is no turning point within the data.")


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
    if row.status != "fitted":
        return _(
            "Yet it is significant in the model with all the terms ({p}), so the other coefficients take up "
            "part of its effect.",
            p=p,
        )
    if row.sign_disputed:
        return _(
            "The variable is significant ({p}), but the test's own estimate has the opposite sign, so the "
            "direction of this effect is not established.",
            p=p,
        )
    if joint:
        return _("Taken together, its terms are significant ({p}).", p=p)
    return _("The effect is significant ({p}).", p=p)
