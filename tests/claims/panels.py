"""Checkers for what a panel's fixed effects add to the chapter, and the studies in which they fire."""

from claims.effects import effect
from claims.reading import claim, no_claim, same, same_p
from made_up_panels import panel

import ridgelab as rl

no_claim(
    "Random effects are biased if the units' effects are correlated with the predictors.",
    "{} gives the least-squares estimates.",
)


@claim("It was fitted to {#n} observations by least squares.", "{} was fitted to {#n} observations.")
def rows_fitted(study, n):
    assert same(n, study.fit["summary"]["n"])


@claim(
    "The predictors account for {#share}% of the variance of {} that the fixed effects leave (the within R²)."
)
def within_share(study, share):
    assert same(share, 100 * study.fit["summary"]["within_r_squared"])


@claim("The overall R², which counts those effects, is {#share}%.")
def overall_share(study, share):
    assert same(share, 100 * study.fit["summary"]["r_squared"])


@claim("The coefficient of {first} × {second} is {#estimate} ({?p}).")
def product_alone(study, first, second, estimate, p):
    rows = study.json["steps"]["stars"][-1]["terms"]
    (row,) = (row for row in rows if row["term"] == f"{first}:{second}")
    assert same(estimate, row["estimate"]) and same_p(p, row["p_value"])


@claim("The variable {name} has no effect of its own, being constant or fixed by the others.")
def no_effect_of_its_own(study, name):
    assert effect(study, name)["status"] == "aliased"


@claim("The term {name} is {#value} in every row used, so it has no coefficient.")
def constant_term(study, name, value):
    (found,) = (each for each in study.json["findings"] if each["code"] == "constant_term")
    assert found["term"] == name and same(value, found["value"])


@claim("The fixed effects absorb {name}, so it has no coefficient of its own.")
def absorbed(study, name):
    assert effect(study, name)["status"] == "absorbed"


@claim("A verdict on {names} is only about the terms that are left, such as a product.")
def verdict_on_products(study, names):
    rows = [row for row in study.json["effects"] if row["status"] == "absorbed" and row["verdict"]]
    assert rows and all(row["variable"] in names for row in rows)


@claim("Hausman's test of that, in {} gives F({#df}, {#residual}) = {#f}, {?p}.")
def mundlak(study, df, residual, f, p):
    test = study.json["mundlak"]
    assert all(map(same, (df, residual, f), (test["df"], test["df_residual"], test["f"])))
    assert same_p(p, test["p_value"])


@claim(
    "So random effects are rejected in favour of fixed effects.", "So random effects are {denied} rejected."
)
def fixed_or_random(study, denied=None):
    assert (study.json["mundlak"]["p_value"] < 0.05) == (denied is None)


@claim("These data allow no test of fixed against random effects.")
def no_mundlak(study):
    assert study.json["mundlak"] is None


@claim(
    "Pooled least squares, which also compares one unit with another, gives the opposite sign for {terms}."
)
def pooling_turns(study, terms):
    within = study.by_term("estimate", "ols")
    turned = [term for term, slope in study.json["pooled"].items() if slope * (within[term] or 0) < 0]
    assert study.terms(terms)[:-1] == turned[: len(study.terms(terms)) - 1] and turned
    assert terms.endswith(" more") or study.terms(terms) == turned


@claim("No term changes its sign among the fits with fixed effects.")
def signs_hold(study):
    for term in study.names:
        assert not {1, -1} <= {row["signs"][term] for row in study.comparison}


def studies():
    data = panel(units=30, share=1)
    means = data["x1"].reshape(30, -1).mean(axis=1).repeat(6)
    for y in (data["w"], data["w"] + data["x1"] - 4 * means):
        yield rl.analyze(rl.Model(data | {"y": y}, "y ~ x1 + x2"))
    yield rl.analyze(rl.Model(panel(units=4), "y ~ x1 + x2"), k=0.1)
    yield rl.analyze(rl.Model(data | {"after": (data["year"] > 2002) * 1.0}, "y ~ industry * after + x2"))
    yield rl.analyze(rl.Model(data | {"rate": data["year"] % 4}, "y ~ rate + x1 + x2"), focus="rate")
    yield rl.analyze(rl.Model(data | {"one": data["x1"] * 0 + 1}, "y ~ x1 + one"))
