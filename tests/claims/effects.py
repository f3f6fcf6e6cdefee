"""Checkers for the summary, and for what is said of each effect, its interval and its verdict."""

import math

from claims.choice import beyond_the_cap, p_of_smaller_fit
from claims.diagnosis import is_collinear
from claims.reading import claim, explained, items, no_claim, parsed, same, same_p, value

WHOSE = "[[By the {test} test, |In the {equation}, |]]"
RANGE = "[[ ({range} {#low}{%} to {#high}{%})|]]"

no_claim("{} draws the effects with their 95% intervals.")


def effect(study, variable):
    """Its row, which the sentences that follow are about too."""
    (row,) = [
        row for row in study.json["effects"] if row["variable"] == variable.removeprefix("the earlier ")
    ]
    study.about["effect"] = row
    return row


def variables(study, holds):
    return [row["variable"] for row in study.json["effects"] if holds(row)]


def is_significant(row):
    return row["p_value"] is not None and row["p_value"] < 0.05


def named_test(study, test):
    assert {row["test"] for row in study.json["effects"]} == {test.removesuffix("-robust")}


# The summary.


@claim(
    "There is severe collinearity among the predictors.", "Collinear variables divide what they explain {}."
)
def collinear(study):
    assert is_collinear(study)


@claim(
    "On {#n} observations, least squares accounts for {#share}% of the variance of {}.",
    "[[{} ({} {#tuning})|Ridge regression]] on {#n} observations accounts for {#share}% of {}.",
)
def the_fit(study, n, share, tuning=None):
    summary = study.fit["summary"]
    assert same(n, summary["n"])
    assert same(share, 100 * summary["r_squared"])
    settings = [each for each in study.own["settings"].values() if isinstance(each, int | float)]
    assert tuning is None or any(same(tuning, each) for each in settings)


@claim("The fit is shrunk more than the data support.")
def shrunk_too_far(study):
    beyond_the_cap(study)


@claim("The final equation leaves out {terms}, and the data reject that smaller fit.")
def smaller_fit_rejected(study, terms):
    (found,) = study.findings("smaller_model")
    assert study.terms(terms) == study.json["dropped"]
    assert p_of_smaller_fit(study) < 0.05 or found["rss_ratio"] > found["allowed"]


# Verdicts.


@claim("Significance is judged at the 5% level by the {test} test[[|, in the model with all the terms]].")
def judged_by(study, test):
    named_test(study, test)


@claim(
    "By the {test} test, [[a significant effect is found for {names}|no variable has a significant effect]]."
)
def significant_variables(study, test, names):
    named_test(study, test)
    assert variables(study, is_significant) == (items(names) if names else [])


@claim("Also significant: {names}.")
def also_significant(study, names):
    assert all(is_significant(effect(study, name)) for name in items(names))


@claim("No significant effect is found for {names}.")
def not_significant(study, names):
    assert all(effect(study, name)["p_value"] >= 0.05 for name in items(names))


@claim("Only the classical test finds an effect of {names}.")
def classical_only(study, names):
    only = variables(study, lambda row: row["p_value"] and row["classical_p"] < 0.05 <= row["p_value"])
    assert items(names) == only


@claim("{why}, so the effect is not established.")
def why_not_established(study, why):
    word = {"series": "shared trend", "cluster": "rows of a group", "robust": "equal variance"}
    assert word[study.json["effects"][0]["test"]] in why


@claim(
    "The variable {name} is not in the final equation.",
    "The coefficient of {name} is zero in the final equation.",
)
def left_out(study, name):
    estimates = study.by_term("estimate")
    assert not any(estimates.get(term) for term in effect(study, name)["terms"])


@claim(
    "[[The effect is|Taken together, its terms are]] [[{denied} |]]significant ({?p}).",
    "Yet it is significant in the model with all the terms ({?p}), so the other coefficients may take up {}.",
    "The test that suits these data does {denied} ({?p}), so it is not established.",
)
def verdict(study, p, denied=None):
    row = study.about["effect"]
    assert same_p(p, row["p_value"])
    assert denied == (None if is_significant(row) else "not")


@claim("Only the classical test finds this effect ({?p}).")
def classical_verdict(study, p):
    assert same_p(p, study.about["effect"]["classical_p"])
    assert study.about["effect"]["classical_p"] < 0.05


# Sizes.


def quoted(study, size, text, *, scale, low, high, test, equation, range):
    """The figure is that of the model that the sentence names, and lies within its own interval."""
    if text is None:
        assert size["test_change"] is None
        return
    own = size["test_change" if test else "change"] or 0
    assert same(text, scale * own)
    if test:
        named_test(study, test)
    if size["test_change_low"] is None:
        assert equation
        assert low is None
        return
    ends = size["test_change_low"], size["test_change_high"]
    assert same(low, scale * ends[0])
    assert same(high, scale * ends[1])
    assert ends[0] <= own <= ends[1]
    assert value(low) <= value(text) <= value(high)
    assert range == ("the data allow" if equation else "95% interval")
    assert test or equation or math.isclose(own, size["test_change"], abs_tol=1e-3 * (ends[1] - ends[0]))


def signed(way, amount):
    assert value(amount) >= 0
    return {"rise": "", "fall": "−"}[way] + amount


def quoted_change(study, row, size, way, amount, low, high, **whose):
    """The interval of a fall is in sizes of that fall, unless it has signs."""
    if way == "fall" and low and low[0].isdigit():
        low, high = f"−{high}", f"−{low}"
    quoted(study, size, signed(way, amount), scale=scale_of(row), low=low, high=high, **whose)
    agrees_with_verdict(row, size)


def scale_of(row):
    return 100 if row["relative"] else 1


def agrees_with_verdict(row, size):
    """With one term, the interval and the verdict are one test."""
    if len(row["terms"]) == 1 and size["test_low"] is not None:
        assert is_significant(row) == (size["test_low"] * size["test_high"] > 0)


CHANGE = "goes with a {way} of {#amount}{%} in y"


@claim(f"{WHOSE}a rise of {{step}} in {{name}}[[ at the means|]] {CHANGE}{RANGE}.")
def slope(study, name, step, way, amount, **how):
    row = effect(study, name)
    assert step == (
        "1%" if row["per"] == "percent" else "one unit" if row["step"] == 1 else f"{row['step']:g}"
    )
    quoted_change(study, row, row, way, amount, **how)
    if row["terms"] == [name] and not row["relative"] and not how["test"]:
        assert same(signed(way, amount), row["step"] * study.by_term("estimate")[name])


@claim(f"{WHOSE}a value of 1 for {{name}}, in place of 0, {CHANGE}{RANGE}.")
def two_values(study, name, way, amount, **how):
    row = effect(study, name)
    assert row["two_values"] == [0, 1]
    quoted_change(study, row, row, way, amount, **how)


@claim(f"{WHOSE}the elasticity for {{name}}[[ at the means|]] is {{#figure}}{RANGE}: a rise of 1% {CHANGE}.")
def elasticity(study, name, figure, way, amount, **how):
    row = effect(study, name)
    quoted(study, row, figure, scale=100, **how)
    agrees_with_verdict(row, row)
    assert signed(way, amount) == figure
    if row["terms"] == [f"log({name})"] and not how["test"]:
        assert same(figure, study.by_term("estimate")[f"log({name})"])


@claim(f"{WHOSE}the elasticity of y is {{figures}}.")
def elasticities(study, figures, **whose):
    for each in parsed(figures, f"{{#text}} for {{name}}[[ at the means|]]{RANGE}"):
        quoted(study, effect(study, each.pop("name")), scale=100, **each, **whose)


@claim(f"{WHOSE}the elasticities for {{names}} add up to {{#figure}}{RANGE}, which is the percentage {{}}.")
def sum_of_elasticities(study, names, figure, **how):
    size = study.json["elasticity_sum_test"]
    quoted(study, size, figure, scale=100, **how)
    key = "test_change" if how["test"] else "change"
    parts = [effect(study, name)[key] or 0 for name in items(names)]
    assert math.isclose(sum(parts), size[key], rel_tol=1e-6, abs_tol=1e-12)


@claim("The test's own estimates add up to {#total}.")
def sum_by_the_test(study, total):
    rows = [row for row in study.json["effects"] if row["per"] == "percent"]
    assert same(total, sum(100 * row["test_change"] for row in rows))


@claim("The verdict on {names} is about all its terms together, and does not show that this figure {}.")
def only_jointly(study, names):
    for row in (effect(study, name) for name in items(names)):
        assert is_significant(row)
        assert len(row["terms"]) > 1
        assert all(size["test_low"] <= 0 <= size["test_high"] for size in row["contrasts"] or [row])


@claim("The equation's own sum lies outside that interval, and is not to be read as an effect.")
def sum_rejected(study):
    assert is_outside(study.json["elasticity_sum_test"])


@claim(f"{WHOSE}for {{name}}, “{{level}}” in place of “{{baseline}}” {CHANGE}{RANGE}.")
def contrast(study, name, level, baseline, way, amount, **how):
    row = effect(study, name)
    (size,) = row["contrasts"]
    assert (level, baseline) == (size["level"], size["baseline"])
    quoted_change(study, row, size, way, amount, **how)


@claim(f"{WHOSE}for {{name}}, the difference in y from “{{baseline}}” is {{figures}}.")
def contrasts(study, name, baseline, figures, **whose):
    row = effect(study, name)
    for each, size in zip(
        parsed(figures, f"[[{{#text}}{{%}}|not estimable]] for “{{level}}”{RANGE}"),
        row["contrasts"],
        strict=True,
    ):
        assert (each.pop("level"), baseline) == (size["level"], size["baseline"])
        quoted(study, size, scale=scale_of(row), **each, **whose)


@claim(f"{WHOSE}the effect at each value of {{name}} is {{figures}}.")
def simple_slopes(study, name, figures, **whose):
    row = study.about["effect"]
    places = parsed(
        figures, f"[[{{#text}}{{%}}|not estimable]] at [[“{{level}}”|{{}} = {{#at}}|{{#end}}]]{RANGE}"
    )
    for each, size in zip(places, row["simple_slopes"], strict=True):
        assert name == size["moderator"]
        level, at, end = (each.pop(key) for key in ("level", "at", "end"))
        assert level == size["at"] if level else same(at or end, size["at"])
        quoted(study, size, scale=scale_of(row), **each, **whose)


@claim("That is the sum of its effects over all the lags, up to lag {#last}.")
def summed_over_lags(study, last):
    row = study.about["effect"]
    assert same(last, row["lags"][-1])
    assert math.isclose(row["slope"], sum(study.by_term("estimate").get(term, 0) for term in row["terms"]))


def is_outside(size):
    return size["test_low"] is not None and not (
        size["test_change_low"] <= (size["change"] or 0) <= size["test_change_high"]
    )


@claim("For {names}, the equation's figure lies outside the 95% interval, so the equation's coefficient {}.")
def not_the_effect(study, names):
    rejected = variables(
        study, lambda row: row["status"] == "fitted" and any(map(is_outside, row["contrasts"] or [row]))
    )
    assert items(names) == rejected


@claim("The equation's own slopes do not all lie within those intervals, and only serve the fit.")
def slopes_rejected(study):
    assert any(map(is_outside, study.about["effect"]["simple_slopes"]))


@claim("By the {test} test, [[{denied} established that {}|the slopes differ significantly]] ({?p}).")
def slopes_differ(study, test, denied, p):
    named_test(study, test)
    assert same_p(p, own := study.json["product_p"])
    assert (own < 0.05) == (denied is None)


# Curves.


def parabola(study):
    """Where it turns, and whether that is a peak, from the two coefficients."""
    linear, square = study.about["effect"]["terms"]
    estimates = study.by_term("estimate")
    at = -(estimates.get(linear) or 0) / (2 * estimates[square])
    return math.exp(min(at, 700)) if linear.startswith("log") else at, estimates[square] < 0


@claim("The curve {way} at {#at} and then {then}, and that turning point lies within the data.")
def turns(study, way, at, then):
    own, is_peak = parabola(study)
    assert same(at, own)
    assert (way, then) == (("rises to a peak", "falls") if is_peak else ("falls to a low", "rises"))
    assert study.about["effect"]["turning_point_reached"]


@claim(
    "The equation's curve turns at {#at}, but {} rejects that, so it is not to be read as a turning point."
)
def turn_rejected(study, at):
    assert same(at, parabola(study)[0])
    assert study.about["effect"]["turns"][0]["supported"] is False


@claim("The equation's slope changes along the curve, with no turning point within the data.")
def no_turn(study):
    assert not study.about["effect"]["turning_point_reached"]


@claim("The curvature is [[{denied} |]]significant ({?p})[[|, so the turning point is not established]].")
def curvature(study, denied, p):
    assert same_p(p, own := study.about["effect"]["bend_p"])
    assert (own < 0.05) == (denied is None)


@claim("The largest share of the explained variance falls to {names} ({#share}%[[| each]]).")
def largest_share(study, names, share):
    shares = {
        row["variable"]: row["share"] / explained(study.ols["summary"]) for row in study.json["effects"]
    }
    assert all(same(share, 100 * each) for each in (max(shares.values()), *map(shares.get, items(names))))
