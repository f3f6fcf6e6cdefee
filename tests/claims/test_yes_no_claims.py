"""No sentence of the chapter on a yes or a no claims more than the study's numbers.

Its sentences on effects read like those of least squares but mean odds ratios, so it has its own checkers.
To read many more studies: PYTHONPATH=tests python -m claims.test_yes_no_claims 500
"""

import re
import sys
from functools import partial

import numpy as np
from claims import reading
from claims.reading import items, judged, parsed, same, same_p, sentences_of, value
from scipy.special import chdtrc, expit

import ridgelab as rl

WITNESSES = (2, 6, 7, 30)

CHECKERS = []
claim = partial(reading.claim, into=CHECKERS)

claim(
    "A biased estimator is therefore used, {}.",
    "A ratio above 1 means higher odds of the event, and one below 1 lower odds.",
    "Collinearity is judged at the weights of the logistic fit, {}.",
    "Figure {} draws them with their 95% intervals.",
    "Guessing would give 0.5, and a perfect ranking 1.",
    "Significance is judged at the 5% level by {}.",
    "With P as the probability of the event, {}",
    "The categories of {}.",  # These two are worded, and checked, as for least squares.
    "The data are {}.",
)(None)


class Odds:
    """A study's JSON, and the variable that the last sentence was about."""

    def __init__(self, json):
        self.json, self.summary, self.about = json, json["fit"]["summary"], {}
        self.effects = {row["variable"]: row for row in json["effects"]}
        self.alone = {row["variable"]: row for row in json["unadjusted"]}
        self.terms = {reading.spoken(row["term"]): row for row in json["fit"]["terms"]}
        self.vifs = {reading.spoken(row["term"]): row["vif"] for row in json["collinearity"]["terms"]}
        self.rarer = min(self.summary["events"], self.summary["n"] - self.summary["events"])


def significant(rows):
    return {name for name, row in rows.items() if row["p_value"] is not None and row["p_value"] < 0.05}


def is_ratio(row, source, step, ratio, low=None, high=None):
    """The equation's figure may be quoted only within the test's interval."""
    slope = row["test_slope"] if source else row.get("difference", row.get("slope"))
    assert same(ratio, np.exp(step * slope))
    if low or row["test_low"] is not None:
        assert same(low, np.exp(step * row["test_low"])) and same(high, np.exp(step * row["test_high"]))
        assert row["test_low"] <= slope <= row["test_high"]


STEPS = {"one unit": 1, "10%": np.log(1.1), "+1": 1, "+10%": np.log(1.1)}
SOURCE = "[[In the equation, |{source} test, |]]"


@claim(
    SOURCE + "a [[rise of {step} in {name}|value of 1 for {dummy}, in place of 0,]] goes with an odds ratio "
    "of {#ratio}[[ (95% interval {interval})| (the data allow {allowed})|]]."
)
def odds_ratio(study, source, step, name, dummy, ratio, interval, allowed):
    row = study.about["row"] = study.effects[name or dummy]
    assert not dummy or row["two_values"] == [0, 1]
    ends = (interval or allowed).split(" to ") if interval or allowed else ()
    is_ratio(row, source, STEPS[step] if step else 1, ratio, *ends)


@claim(SOURCE + "for {name}, the odds ratio against “{baseline}” is {ratios}.")
def categories(study, source, name, baseline, ratios):
    form = "{#ratio} for “{level}” ({kind} {#low} to {#high})"
    for told, row in zip(parsed(ratios, form), study.effects[name]["contrasts"], strict=True):
        assert (told.pop("level"), baseline) == (row["level"], row["baseline"])
        assert told.pop("kind") in ("95% interval", "the data allow")
        is_ratio(row, source, 1, **told)


@claim(SOURCE + "the marginal effect in percentage points is {effects}.")
def marginal(study, source, effects):
    rows = {(row["variable"], row["level"]): row for row in study.json["marginal_effects"]}
    for told in parsed(effects, "{#points} for {name} ({step})"):
        level = re.fullmatch(r"a → (\w)", told["step"])
        row = rows[told["name"], level and level[1]]
        step = 1 if level or told["step"] == "0 → 1" else STEPS[told["step"]]
        assert same(told["points"], 100 * step * row["test_slope" if source else "slope"])


@claim("The effect is[[ {denied}|]] significant ({?p}).")
def verdict(study, denied, p):
    row = study.about["row"]
    assert same_p(p, row["p_value"]) and (row["p_value"] < 0.05) == (denied is None)


@claim(
    "[[{alone} alone|By {test}]], [[a significant effect is found for {names}|no variable has a significant "
    "effect]]."
)
def verdicts(study, alone, test, names):
    rows = study.alone if alone else study.effects
    assert significant(rows) == set(items(names) if names else ())
    words = {"wald": "Wald's", "cluster": "cluster-robust", "firth": "penalized"}
    assert alone or all(words[row["test"]] in test for row in rows.values())


@claim("No significant effect is found for {names}.")
def no_effect(study, names):
    assert all(study.effects[name]["p_value"] >= 0.05 for name in items(names))


@claim("The odds {way} significantly [[with|by]] {names}.")
def direction(study, way, names):
    assert set(items(names)) <= significant(study.effects)
    for row in map(study.effects.get, items(names)):
        assert way == "differ" or (row["test_low"] > 0 if way == "rise" else row["test_high"] < 0)


@claim("The effect of {names} is significant alone, but not with the other variables held fixed.")
def only_alone(study, names):
    assert set(items(names)) == significant(study.alone) - significant(study.effects)


@claim("The effect of {names} is significant only with the other variables held fixed.")
def only_adjusted(study, names):
    assert set(items(names)) == significant(study.effects) - significant(study.alone)


@claim("The effect of {names} is significant both alone and with {}, but in opposite directions.")
def reversed_by_adjustment(study, names):
    assert set(items(names)) <= significant(study.effects) & significant(study.alone)
    assert all(
        study.alone[name]["test_slope"] * study.effects[name]["test_slope"] < 0 for name in items(names)
    )


@claim("The event, whose probability is modelled, is that y is '{event}' and not '{other}'.")
def event(study, event, other):
    assert (event, other) == (study.summary["event"], "0")


@claim("It occurs in {#events} of the {#n} observations ({#share}%).")
def events(study, events, n, share):
    summary = study.summary
    assert same(events, summary["events"]) and same(n, summary["n"])
    assert same(share, 100 * summary["events"] / summary["n"])


@claim(
    "The rarer outcome occurs {#count} times, which is {#each} for each term, and 10 is the usual minimum.",
    "The rarer outcome occurs fewer than 10 times for each term, which calls for caution.",
)
def few_events(study, count=None, each=None):
    assert (per_term := study.rarer / study.summary["df_model"]) < 10
    assert count is None or (same(count, study.rarer) and same(each, per_term))


@claim("Logistic {}[[ (k = {#k})|]] gives a Nagelkerke R² of {#share}.")
def nagelkerke(study, k, share):
    n, deviance, null = (study.summary[key] for key in ("n", "deviance", "null_deviance"))
    assert same(share, np.expm1((deviance - null) / n) / np.expm1(-null / n))
    assert k is None or same(k, study.summary["k"])


@claim("The ridge parameter k = {#k} was chosen for the least deviance of held-out rows.")
def chosen_k(study, k):
    assert same(k, study.summary["k"]) and study.summary["rule"] in ("loo", "kfold")


@claim("The[[ {penalized}|]] likelihood-ratio test of all the terms gives χ²({#df}) = {#statistic}, {?p}.")
def all_terms(study, penalized, df, statistic, p):
    summary = study.summary
    ratio = summary["chi_squared"] if penalized else summary["null_deviance"] - summary["deviance"]
    assert bool(penalized) == summary["firth"] and same(df, summary["df_model"])
    assert same(statistic, ratio) and same_p(p, chdtrc(summary["df_model"], ratio))


@claim("The Hosmer–Lemeshow test finds {what} (χ²({#df}) = {#statistic}, {?p}).")
def calibrated(study, what, df, statistic, p):
    n, seen, due = np.transpose([list(row.values()) for row in study.json["discrimination"]["calibration"]])
    found = np.sum((seen - due) ** 2 / (due * (1 - due / n)))
    assert same(df, len(n) - 2) and same(statistic, found) and same_p(p, tail := chdtrc(len(n) - 2, found))
    assert what.startswith("no mismatch") == (tail >= 0.05)


@claim("On held-out rows, by {}, the area under the ROC curve (AUC) is {#auc}.")
def held_out(study, auc):
    assert same(auc, study.json["discrimination"]["held_out_auc"])


@claim("On the rows that were fitted it is {#auc}[[ (95% interval {#low} to {#high})|]].")
def fitted_auc(study, auc, low, high):
    found = study.json["discrimination"]
    assert same(auc, study.summary["auc"])
    assert low is None or (same(low, found["auc_low"]) and same(high, found["auc_high"]))


@claim("No term shows severe multicollinearity: the largest VIF is {#vif}.")
def not_collinear(study, vif):
    assert same(vif, largest := max(study.vifs.values())) and largest < 10


@claim("Multicollinearity is severe for {terms}.", "There is severe collinearity among the predictors.")
def collinear(study, terms=None):
    assert max(study.vifs.values()) >= 10
    for told in parsed(terms, "{term} (VIF {#vif})") if terms else ():
        assert same(told["vif"], study.vifs[told["term"]]) and study.vifs[told["term"]] >= 10


@claim(
    "The sign of {term} comes from shrinkage: its coefficient is {#here} here but {#without} without it "
    "({?p})."
)
def sign_from_shrinkage(study, term, here, without, p):
    (found,) = (
        each
        for each in study.json["findings"]
        if each["code"] == "sign_from_penalty" and reading.spoken(each["term"]) == term
    )
    assert same(here, study.terms[term]["estimate"]) and same(without, found["ols_estimate"])
    assert value(here) * value(without) < 0 and same_p(p, study.terms[term]["p_value"])


def study_of(seed):
    """Each seed has its own kind of rows, formula and options."""
    rng = np.random.default_rng(seed)
    n = 120
    age, other, noise = rng.normal(size=(3, n))
    data = {
        "age": age,
        "dose": age + other * rng.choice([0.15, 0.7, 0.7]),
        "cost": np.exp(noise),
        "smoker": (rng.random(n) < rng.choice([0.03, 0.4, 0.4])) * 1.0,
        "kind": np.resize(list("abc"), n),
    }
    columns = [age, data["dose"], noise, data["smoker"], data["kind"] == "b", age**2]
    eta = (rng.choice([-1.5, 0, 0, 1], 6) * [1.5, 1, 1, 2, 1, 0.3]) @ np.array(columns)
    data["y"] = (rng.random(n) < expit(eta)) * 1.0
    rows = [{"time": "none"}] * 3 + [
        {"time": "none", "group": "unit"},
        {"time": "year", "group": "unit"},
        {"time": "rows"},
    ]
    rows = rows[seed % 6]
    if "group" in rows:
        data |= {"unit": np.arange(n) // 4, "year": 2000 + np.arange(n) % 4}
    formula = rng.choice(
        ["age + dose + smoker", "age + log(cost) + kind", "age", "age + dose + smoker + kind"]
    )
    return rl.analyze(rl.Model(data, f"y ~ {formula}", **rows))


def confounded():
    age, other, chance = np.random.default_rng(0).normal(size=(3, 200))
    data = {"age": age, "dose": age + other / 2, "y": (2 * age - 1.5 * other + 1.6 * chance > 4.2) * 1.0}
    return rl.analyze(rl.Model(data, "y ~ age + dose", time="none"))


def read(study):
    return judged(sentences_of(study), study.to_dict(), tamper=True, checkers=CHECKERS, view=Odds)


def test_each_claim_holds_and_each_checker_refuses_a_changed_figure():
    outcomes = list(map(read, [*map(study_of, WITNESSES), confounded()]))
    assert [fault for outcome in outcomes for fault in outcome.faults] == []
    fired = set().union(*(outcome.fired for outcome in outcomes))
    assert [sentence for sentence, _pattern, check in CHECKERS if check and sentence not in fired] == []


if __name__ == "__main__":
    fired = set()
    for seed in range(int(sys.argv[1])):
        outcome = read(study_of(seed))
        if outcome.faults or outcome.fired - fired:
            print(seed, *outcome.faults or ["is a witness"], sep="\n  ")
        fired |= outcome.fired
