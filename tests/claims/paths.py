"""Checkers for the path table and for mediation, and the studies in which those of mediation fire."""

import numpy as np
from claims.reading import claim, no_claim, same, same_p

import ridgelab as rl

no_claim("{} divides each term's correlation with {}, and indirect effects through the other terms.")


def _direct(n):
    """The fit's own coefficients, so that the chapter has one number for each."""
    return {term: beta for term, beta in n.by_term("standardized").items() if beta is not None}


@claim("The direct effect that is largest in size is that of {term} ({#direct}).")
def largest_direct(n, term, direct):
    betas = _direct(n)
    assert same(direct, betas[n.term(term)])
    assert abs(betas[n.term(term)]) >= max(map(abs, betas.values())) - 1e-9


@claim("The residual path coefficient, which stands for all that the terms leave unexplained, is {#path}.")
def residual_path(n, path):
    assert same(path, np.sqrt(1 - n.fit["summary"]["r_squared"]))


@claim(
    "The direct effect of {term} ({#direct}) and its correlation ({#r}) differ in sign because its indirect "
    "effects, {#total} in all, outweigh the direct one."
)
def sign_explained(n, term, direct, r, total):
    term, betas = n.term(term), _direct(n)
    own, parts = n.r[n.response, term], {k: n.r[term, k] * beta for k, beta in betas.items() if k != term}
    whole, n.about["paths"] = sum(parts.values()), parts
    assert same(direct, betas[term]) and same(r, own) and same(total, whole)
    assert own * betas[term] < 0 < own * (whole + betas[term])


@claim("The path through {through} adds most ({#part}).")
def main_path(n, through, part):
    parts = n.about["paths"]
    whole, main = sum(parts.values()), parts[n.term(through)]
    assert same(part, main) and main * whole >= max(each * whole for each in parts.values()) - 1e-9


@claim("Indirect effects likewise outweigh the direct effect of {terms}.")
def also_outweighed(n, terms):
    assert all(n.r[n.response, term] * _direct(n)[term] < 0 for term in n.terms(terms))


def _mediation(n):
    return n.json["mediations"][0]


def _path(n, mediator):
    paths = {row["mediator"]: row for row in _mediation(n)["paths"]}
    return paths[n.term(mediator)] if mediator else _mediation(n)["total_indirect"]


@claim("The mediation leaves out {terms}, and takes each effect as constant.")
def without_products(n, terms):
    kept = {row["term"] for row in _mediation(n)["equations"][-1]["terms"]}
    assert set(n.terms(terms)) == set(n.by_term("estimate")) - kept


_INTERVAL = "({#effect}, with a 95% interval from {#low} to {#high})."


@claim(
    "The indirect effect of {focus} through {mediator} is {verdict} " + _INTERVAL,
    "The sum of the indirect effects is {verdict} " + _INTERVAL,
)
def indirect_effect(n, verdict, effect, low, high, focus=None, mediator=None):
    path = _path(n, mediator)
    assert focus is None or n.term(focus) == _mediation(n)["focus"]
    assert same(effect, path["indirect"]) and same(low, path["conf_low"]) and same(high, path["conf_high"])
    assert verdict == ("significant" if path["conf_low"] * path["conf_high"] > 0 else "not significant")


@claim("The indirect effect of {} through {mediator} is {#effect}, and has no test.")
def untested_effect(n, mediator, effect):
    assert same(effect, _path(n, mediator)["indirect"]) and _path(n, mediator)["conf_low"] is None


@claim(
    "The total effect of {} is {#total} ({?total_p}), and its direct effect, with {} held fixed, is "
    "{#direct} ({?direct_p}).",
    "The total effect of {} is {#total}, and its direct effect, with {} held fixed, is {#direct}.",
)
def total_and_direct(n, **figures):
    for key, text in figures.items():
        assert (same_p if key.endswith("_p") else same)(text, _mediation(n)[key])


@claim("The indirect part is {#share}% of the total effect.")
def share_mediated(n, share):
    found = _mediation(n)
    assert same(share, 100 * (1 - found["direct"] / found["total"])) and found["total_p"] < 0.05


@claim("The direct effect is significant{} has the {sign} sign, so the {}.")
def direct_beside_indirect(n, sign):
    found = _mediation(n)
    assert found["direct_p"] < 0.05 and found["total_indirect"]["significant"]
    assert sign == ("same" if found["direct"] * (found["total"] - found["direct"]) > 0 else "opposite")


@claim("The direct effect is not significant, but that does not show that it is 0, {}.")
def direct_not_established(n):
    assert _mediation(n)["direct_p"] >= 0.05


@claim("The intervals are the percentile bootstrap's, from {#count} resamples of {drawn}.")
def resamples(n, count, drawn):
    group = _mediation(n)["group"]
    assert same(count, _mediation(n)["replications"])
    assert drawn == (f"whole groups of {group}" if group else "the observations")


@claim("The mediation uses the {#count} observations that have the mediators too.")
def fewer_rows(n, count):
    assert same(count, _mediation(n)["equations"][-1]["summary"]["n"])


@claim("With only {#count} groups the bootstrap's interval tends to be too narrow, {}.")
def few_groups(n, count):
    assert same(count, n.findings("few_groups_resampled")[0]["groups"])


def studies():
    rng = np.random.default_rng(0)
    x, first, second, noise = rng.normal(size=(4, 60))
    data = {"gdp": x, "coal": x + first, "oil": np.append(second[1:], np.nan), "unit": np.arange(60) // 4}
    data["year"] = 1960 + np.arange(60)
    for direct, mediators, rows in [
        (1, ["coal"], {"group": "unit", "time": "none"}),
        (0, ["coal", "oil"], {"time": "none"}),
        (-2, ["coal"], {"time": "none"}),
        (1, ["coal"], {"time": "year"}),
    ]:
        model = rl.Model(data | {"y": direct * x + data["coal"] + noise}, "y ~ gdp", **rows)
        yield rl.analyze(model, mediators=mediators)
    moderated = rl.Model(data | {"y": x + data["coal"] + noise, "pop": second}, "y ~ gdp*pop", time="none")
    yield rl.analyze(moderated, focus="gdp", mediators="coal")
