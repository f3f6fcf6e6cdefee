"""The claims about steps, checks of robustness and subgroups."""

import re

import numpy as np
from claims.reading import claim, items, no_claim, parsed, same, same_p, spoken

import ridgelab as rl

VERDICTS = {"is significant": True, "is not significant": False, "cannot be tested": None}


def studies():
    """Between them they have every sentence that is checked here."""
    rng, n = np.random.default_rng(1), 240
    x, z, idle, noise = rng.normal(size=(4, n))
    part, kind = np.resize(list("ab"), n), np.resize(list("pqr"), n)
    y = x * (part == "a") + z + 0.4 * x * z + (kind == "p") * z + noise
    data = {"x": x, "z": z, "idle": idle, "proxy": x + idle, "part": part, "kind": kind, "y": y, "minus": -y}
    data |= {"five": np.arange(n) % 5, "unit": np.arange(n) // 8, "ina": idle * (part == "a")}
    data |= {"wild": 0.5 * x + noise * np.exp(1.5 * np.abs(x)), "few": idle * (data["five"] > 0)}

    def study(formula, group=None, response="y", **options):
        return rl.analyze(
            rl.Model(data | {"y": data[response]}, formula, time="none", group=group), **options
        )

    return [
        study("y ~ x + z + idle", focus=["x", "idle"], by="part", also=["z > -1", "y ~ proxy + z + idle"]),
        study("y ~ x + z + idle", also=["minus ~ x + z", "y ~ x + z + idle + kind", "part == 'b'"]),
        study("y ~ x*z + idle", focus="x", blocks=["idle", ["x", "z"]], by="five"),
        study("y ~ z*kind", focus="z", blocks=[["z", "kind"]]),
        study("y ~ idle*x", "unit", blocks=[["idle", "x"]]),
        study("y ~ few + ina", focus="few", by="five"),
        study("y ~ x + ina + kind", focus=["ina", "kind"], by="part", also=["part == 'b'", "kind != 'p'"]),
        study("y ~ z + x", response="wild", focus="x", blocks=["z"], by="five"),
    ]


def table(study):
    return study.json[study.about["table"]]


def standing(study, variable, number):
    rows, variable = table(study)["standings"], variable.removeprefix("ln ")
    return next(
        row for row in rows if row["model"] == int(number) and variable in (row["variable"], row["stand_in"])
    )


def variables(fit):
    return {
        name
        for row in fit["terms"][1:]
        for name in re.findall(r"[a-z_]+", re.sub(r"\[\w+\]", "", row["term"]))
    }


def groups(fit):
    return {spoken(re.sub(r"\[\w+\]", "", row["term"])) for row in fit["terms"][1:]}


def named(text):
    return set(items(text)) if text else set()


# The steps.


@claim("Table {} begins with {terms} alone, and adds the controls step by step, on the same rows.")
@claim("Column (1) has {terms}.")
def first_step(study, terms):
    study.about["table"] = "steps"
    fits = table(study)["models"]
    assert groups(fits[0]) == named(terms) and len({fit["summary"]["n"] for fit in fits}) == 1


@claim("Column ({#number}) adds {terms}, which raises R² by {#gain}.")
def block(study, number, terms, gain):
    before, after = table(study)["models"][int(number) - 2 : int(number)]
    assert groups(after) - groups(before) == named(terms)
    assert same(gain, after["summary"]["r_squared"] - before["summary"]["r_squared"])
    study.about["change"] = table(study)["changes"][int(number) - 2]


@claim("That change {verdict} (ΔF({#df}, {#residual}) = {#f}, {?p}).")
def f_change(study, verdict, df, residual, f, p):
    change = study.about["change"]
    assert (df, residual) == (str(change["df_change"]), str(change["df_residual"]))
    assert same(f, change["f_change"]) and same_p(p, change["p_change"])
    assert VERDICTS[verdict] == (change["p_change"] < 0.05) == (change["p_test"] < 0.05)


@claim("By the {test} test, that change {verdict} ({?p}).", "By the {test} test it {verdict} ({?p}).")
def tested_change(study, test, verdict, p):
    change = study.about["change"]
    assert test.startswith(change["test"]) and same_p(p, change["p_test"])
    assert (verdict == "is significant") == (change["p_test"] < 0.05)


@claim("Only the classical test finds that change significant ({?p}).")
def classical_change(study, p):
    change = study.about["change"]
    assert same_p(p, change["p_change"]) and change["p_change"] < 0.05 <= change["p_test"]


@claim(
    "The effect of {} depends significantly on {} ({?p}).",
    "It is {denied} established that the effect of {} depends on {} ({?p}).",
)
def product_in_the_summary(study, p, denied=None):
    assert same_p(p, own := study.json["product_p"]) and (own < 0.05) == (denied is None)


# One variable across the columns.


def tested_rows(study, number, variable):
    rows = table(study)["stars"][int(number) - 1]["terms"]
    return [row for row in rows if row["term"] in standing(study, variable, number)["terms"]]


@claim("In column ({#number}), the coefficient of {variable} is {#figure} ({?p}), and {verdict}.")
def coefficient(study, number, variable, figure, p, verdict):
    (row,) = tested_rows(study, number, variable)
    assert same(figure, row["estimate"]) and same_p(p, row["p_value"])
    assert VERDICTS[verdict] == (row["p_value"] < 0.05)


@claim("In column ({#number}), the joint effect of the terms in {variable} {verdict} ({?p}).")
def joint(study, number, variable, verdict, p):
    own = standing(study, variable, number)["p_value"]
    assert same_p(p, own) and VERDICTS[verdict] == (own < 0.05)


@claim("The effect of {variable} {verdicts} in column[[s|]] ({numbers}).")
def verdicts_by_column(study, variable, verdicts, numbers):
    study.about["followed"] = variable
    for part in f"{verdicts} in column ({numbers})".split(", but "):
        verdict, columns = part.split(" in column")
        for number in re.findall(r"[\d.]+", columns):
            assert standing(study, variable, number)["significant"] == VERDICTS[verdict]


@claim("Its sign in column[[s|]] ({numbers}) [[is the {kept} as|differs from that]] in column ({#own}).")
def sign_by_column(study, numbers, kept, own):
    variable = study.about["followed"]
    assert own == str(1 if study.about["table"] == "robustness" else len(table(study)["models"]))
    there = {row["term"]: row["estimate"] for row in tested_rows(study, own, variable)}
    for number in re.findall(r"[\d.]+", numbers):
        rows = tested_rows(study, number, variable)
        assert standing(study, variable, number)["same_sign"] == bool(kept)
        if there.keys() == {row["term"] for row in rows}:
            assert all(row["estimate"] * there[row["term"]] > 0 for row in rows) == bool(kept)


# The checks of robustness.


@claim("Table {} repeats the model in column (1), and varies it in the others.")
def checks(study):
    study.about["table"] = "robustness"
    assert table(study)["models"][0]["terms"] == study.ols["terms"]


@claim("Column ({#number}) keeps the rows with {condition}.")
def fewer_rows(study, number, condition):
    assert table(study)["models"][int(number) - 1]["data"]["where"] == condition


@claim("Column ({#number}) has {response} as the response.")
def other_response(study, number, response):
    assert table(study)["models"][int(number) - 1]["data"]["response"] == response


@claim(
    "Column ({#number}) has {added} in place of {removed}.",
    "Column ({#number}) adds {added}.",
    "Column ({#number}) leaves out {removed}.",
)
def other_terms(study, number, added=None, removed=None):
    own, other = (groups(table(study)["models"][at]) for at in (0, int(number) - 1))
    assert (other - own, own - other) == (named(added), named(removed))


def results(study, names):
    """For each variable, its verdict and sign in the model, and then in each check that has it."""
    rows = study.json["robustness"]["standings"]
    for name in items(names):
        own = (row for row in rows if row["variable"] == name and row["terms"] and not row["stand_in"])
        yield [(row["significant"], row["same_sign"]) for row in own]


@claim(
    "The significant effect of {names} "
    "[[holds in every check that includes it|does {denied} hold in every check]]."
)
def robust(study, names, denied):
    for first, *others in results(study, names):
        assert first[0] and all(each == (True, True) for each in others) == (denied is None)


@claim(
    "No check finds a significant effect of {names}.",
    "The result for {names} is {denied} the same in every check.",
)
def never_significant(study, names, denied=None):
    for first, *others in results(study, names):
        assert first[0] is False and any(verdict for verdict, _sign in others) == bool(denied)


# The subgroups.


def difference_of(study, variable):
    return next(row for row in study.json["subgroup_tests"] if row["variable"] == variable)


def in_subgroups(study, variable):
    rows = ((row["level"], term) for row in study.json["subgroups"] for term in row["stars"]["terms"])
    return {level: term for level, term in rows if term["term"] == variable}


def check_quoted(known, text):
    for each in parsed(text, "{#figure} ({?p}) for “{level}”"):
        row = known[each["level"].rpartition(" = ")[2]]
        assert same(each["figure"], row["estimate"]) and same_p(each["p"], row["p_value"])


@claim("The coefficient of {variable} is {figures}”.")
def coefficients(study, variable, figures):
    check_quoted(in_subgroups(study, variable), f"{figures}”")


@claim(
    "Between the subgroups of {}, the effect differs significantly for {results}.",
    "Between the subgroups of {}, {denied} difference is established in the effect of {results}.",
)
def differences(study, results, denied=None):
    for each in parsed(results, "{variable} ({?p})"):
        study.about["difference"] = test = difference_of(study, each["variable"])
        assert same_p(each["p"], test["p_value"]) and (test["p_value"] < 0.05) == (denied is None)


@claim("Between the subgroups of {}, these data allow no test of a difference for {names}.")
def no_test_of_a_difference(study, names):
    assert all(difference_of(study, name)["p_value"] is None for name in items(names))


@claim("That test leaves out the subgroups in which the effect has no test of its own: {levels}.")
def untested_subgroups(study, levels):
    left = {row["level"] for row in study.json["subgroups"]} - set(study.about["difference"]["levels"])
    assert left == {each.rpartition(" = ")[2] for each in items(levels)}


@claim("Among the other variables, a significant effect is found for {names}.")
def controls(study, names):
    others = (row for row in study.json["effects"] if row["variable"] not in study.json["focus"])
    assert named(names) == {row["variable"] for row in others if row["significant"]}


no_claim("An effect that is significant in one subgroup and not in another need not differ between them.")
