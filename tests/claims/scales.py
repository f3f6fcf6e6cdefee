"""Checkers for the reliability of scales, and the studies in which they fire."""

import numpy as np
from claims.reading import claim, items, no_claim, same, same_p

import ridgelab as rl

no_claim("The items' correlation matrix is singular, {}.")


def _alphas(n):
    return {row["scale"]: row["alpha"] for row in n.json["reliability"]["scales"]}


@claim("{} gives the reliability of the scales, on the {#count} observations that have every item.")
def answered(n, count):
    assert same(count, n.json["reliability"]["n"])


@claim("Cronbach's α of {scale} is {#alpha}.")
def one_alpha(n, scale, alpha):
    assert same(alpha, _alphas(n)[scale])


@claim("Cronbach's α runs from {#low} ({lowest}) to {#high} ({highest}).")
def range_of_alphas(n, low, lowest, high, highest):
    alphas = _alphas(n)
    assert same(low, alphas[lowest]) and same(high, alphas[highest])
    assert all(alphas[lowest] <= alpha <= alphas[highest] for alpha in alphas.values())


@claim("For {scales}, α is below the customary {#least}, {}.")
def low_alphas(n, scales, least):
    assert float(least) == 0.7
    assert items(scales) == [scale for scale, alpha in _alphas(n).items() if alpha < 0.7]


@claim("Both {response} and {variable} are made from {named}, so they are related by construction, {}.")
def shared(n, response, variable, named):
    made = {row["scale"]: {each["item"] for each in row["items"]} for row in n.json["reliability"]["scales"]}
    assert set(items(named)) == made.get(response, {response}) & made.get(variable, {variable})


@claim("In {scale}, the [[item|items]] {named} [[runs|run]] against the others.")
def against(n, scale, named):
    (row,) = (row for row in n.json["reliability"]["scales"] if row["scale"] == scale)
    assert items(named) == [each["item"] for each in row["items"] if each["item_total"] < 0]


@claim(
    "For all the items together, the KMO measure is {#kmo}, and Bartlett's test of sphericity gives "
    "χ²({#df}) = {#statistic} ({?p})."
)
def shared_variance(n, kmo, df, statistic, p):
    found, test = n.json["reliability"], n.json["reliability"]["bartlett"]
    assert same(kmo, found["kmo"]) and same(df, test["df"]) and same(statistic, test["statistic"])
    assert same_p(p, test["p_value"])


@claim("The first unrotated principal component accounts for {#share}% of the items' variance.")
def first_component(n, share):
    assert same(share, 100 * n.json["reliability"]["first_share"])


def studies():
    rng = np.random.default_rng(0)
    trait = rng.normal(size=80)
    data = {f"q{i}": (-1 if i == 8 else 1) * trait + 0.7 * rng.normal(size=80) for i in range(1, 9)}
    data["y"] = trait + rng.normal(size=80)
    for define in ({"gdp": "mean(q1 to q3)"}, {"gdp": "mean(q1 to q3)", "coal": "mean(q5 to q8)"}):
        yield rl.analyze(rl.Model(data, "y ~ gdp", define=define))
    answers = {"gdp": data["q1"], "coal": data["q2"], "q3": data["q3"]}
    yield rl.analyze(rl.Model(answers, "y ~ gdp", define={"y": "mean(gdp, coal, q3)"}))
