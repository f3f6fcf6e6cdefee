"""Checkers for what is said of the data, of collinearity and of the residuals."""

import math

import numpy as np
from claims.reading import claim, no_claim, parsed, same, same_p

no_claim(
    "A variance inflation factor (VIF) of 10 or more counts as severe multicollinearity.",
    "With {} as the response and ε as the error, the model is:",
)


@claim(
    "The data are a time series of {#n} years, from {} to {}.",
    "The data are a panel of {} units in the years {} to {}, with {#n} observations.",
    "The data are {#n} observations[[|, grouped by unit]].",
)
def sample_size(study, n):
    assert same(n, study.fit["summary"]["n"])


@claim(
    "[[A further {#count} rows were|One further row was]] incomplete or could not be used, and {} left out."
)
def rows_left_out(study, count):
    assert same(count or "1", study.json["data"]["rows_left_out"])


@claim("The model is a linear regression of {} on {#terms} terms and a constant.")
def size_of_the_model(study, terms):
    assert same(terms, len(study.names))


@claim("The categories of kind are {levels}, and the baseline is “{baseline}”.")
def shares_of_levels(study, levels, baseline):
    means = {row["variable"]: row["mean"] for row in study.json["correlations"]["descriptives"]}
    means[f"kind[{baseline}]"] = 1 - sum(means[name] for name in study.columns("kind"))
    for each in parsed(levels, "{level} ({#share}%)"):
        assert same(each["share"], 100 * means[f"kind[{each['level']}]"])


@claim(
    "The term most strongly correlated with {} is {term} (r = {#r}).",
    "The correlation of {} with {term} is r = {#r}.",
)
def strongest_with_response(study, term, r):
    own = study.r[study.response, study.names[0] if len(study.names) == 1 else study.term(term)]
    assert same(r, own)
    assert abs(own) >= max(abs(study.r[study.response, name] or 0) for name in study.names)


@claim("Among the predictors, the strongest correlation is between {a} and {b} (r = {#r}).")
def strongest_pair(study, a, b, r):
    assert same(r, own := study.r[study.term(a), study.term(b)])
    assert abs(own) >= max(abs(each or 0) for pair, each in study.r.items() if study.response not in pair)


@claim("{} gives the least-squares estimates, which account for {#share}% of the variance of {}.")
def least_squares_share(study, share):
    assert same(share, 100 * study.ols["summary"]["r_squared"])


@claim("The fit accounts for {#share}% of the variance of {}.")
def share_of_the_fit(study, share):
    assert same(share, 100 * study.fit["summary"]["r_squared"])


@claim("The classical test of the whole model gives F({#df}, {#residual}) = {#f}, {?p}.")
def whole_model(study, df, residual, f, p):
    summary = study.ols["summary"]
    assert all(map(same, (df, residual, f), (summary[key] for key in ("df_model", "df_residual", "f"))))
    assert same_p(p, summary["p_value"])


@claim(
    "The coefficient of {terms} ({#b}) has the opposite sign to its own correlation with the response "
    "(r = {#r}), which can happen when predictors are correlated with each other.",
    "The coefficients of {terms} have the opposite signs to their own correlations with the response, {}.",
)
def opposed_signs(study, terms, b=None, r=None):
    for term in study.terms(terms):
        (row,) = [row for row in study.ols["terms"] if row["term"] == term]
        assert row["estimate"] * study.r[study.response, term] < 0
        assert row["p_value"] < 0.05 or row["vif"] >= 10
        assert all(each["terms"] == [term] for each in study.json["effects"] if term in each["terms"])
        assert b is None or (same(b, row["estimate"]) and same(r, study.r[study.response, term]))


def vifs(study):
    """Of least squares, with a factor by its generalized VIF."""
    found = study.json["collinearity"]
    whole = {row["term"]: row["adjusted_gvif"] ** 2 for row in found["groups"]}
    levels = {name for term in whole for name in study.columns(term)}
    return whole | {
        row["term"]: row["vif"] for row in found["terms"] if row["vif"] and row["term"] not in levels
    }


def centred_vifs(study):
    """A factor's stands only in the finding that it is low."""
    found = {row["term"]: row["centred_vif"] for row in study.json["collinearity"]["terms"]}
    for each in study.findings("removed_by_centring"):
        found = dict(zip(each["terms"], each["centred_vif"], strict=True)) | found
    return found


def severe(study):
    """The VIFs of 10 or more that centring would leave so."""
    centred = centred_vifs(study)
    return {term: vif for term, vif in vifs(study).items() if min(vif, centred.get(term) or vif) >= 10}


def is_collinear(study):
    return bool(severe(study) or study.findings("exact_dependence"))


@claim("Multicollinearity is severe for {terms}.")
def severe_terms(study, terms):
    said = {study.term(each["term"]): each["vif"] for each in parsed(terms, "{term} (VIF {#vif})")}
    assert said.keys() == severe(study).keys()
    assert all(same(vif, severe(study)[term]) for term, vif in said.items())


@claim("No term shows severe multicollinearity: the largest VIF is {#vif}.")
def no_severe_term(study, vif):
    assert same(vif, largest := max(row["vif"] or 0 for row in study.json["collinearity"]["terms"]))
    assert largest < 10


@claim("Single levels of kind have VIFs of up to {#vif}, but those depend on the baseline, {}.")
def severe_levels(study, vif):
    assert same(vif, max(study.by_term("vif", "ols")[name] for name in study.columns("kind")))
    assert vifs(study)["kind"] < 10


@claim(
    "No term shows severe multicollinearity.",
    "They are no reason to shrink or drop a term.",
)
def not_collinear(study):
    assert not is_collinear(study)


@claim(
    "The high VIFs of {terms} only reflect powers or products of uncentred variables.",
    "The high VIFs of {terms} (up to {#vif}) come from taking powers or products of uncentred variables.",
)
def only_uncentred(study, terms, vif=None):
    study.about["uncentred"] = said = study.terms(terms)
    assert all(vifs(study)[term] >= 10 and term not in severe(study) for term in said)
    assert vif is None or same(vif, max(vifs(study)[term] for term in said))


@claim("After centring, which changes no fitted value of least squares, they are at most {#vif}.")
def after_centring(study, vif):
    assert same(vif, max(map(centred_vifs(study).get, study.about["uncentred"])))


@claim("There is an exact dependence, {}.", "Least squares cannot tell apart the effects of terms that {}.")
def exact_dependence(study):
    assert np.linalg.eigvalsh(study.matrix(study.names))[0] < 1e-10


@claim("The largest condition index is {#index} ({}).")
def largest_index(study, index):
    assert same(index, max(row["condition_index"] for row in study.json["collinearity"]["dimensions"]))


@claim("At the index of {#index}, the variance proportions show a near dependence among {terms}.")
def near_dependence(study, index, terms):
    involved = [
        {name for name, share in row["proportions"].items() if share > 0.5}
        for row in study.json["collinearity"]["dimensions"]
        if same(index, row["condition_index"]) and row["condition_index"] >= 10
    ]
    assert set(study.terms(terms)) in involved


@claim("Collinearity makes the least-squares standard errors up to {#times} times as large as they would {}.")
def inflated_errors(study, times):
    assert same(times, math.sqrt(max(severe(study).values())))


@claim("A biased estimator is therefore used, which accepts some bias for a smaller variance.")
def biased(study):
    assert is_collinear(study)
    assert study.fit["method"] != "ols"


@claim("There are {#n} observations for {#terms} terms, which is too few for least squares and its tests.")
def too_few_rows(study, n, terms):
    assert same(n, study.fit["summary"]["n"])
    assert same(terms, len(study.names))
    assert int(n) <= int(terms) + 1


FAULTS = {
    "autocorrelation (Durbin–Watson": "durbin_watson",
    "unequal variance (Breusch–Pagan": "breusch_pagan",
    "departure from normality (Shapiro–Wilk": "shapiro_wilk",
}


def p_values(study, faults):
    for each in parsed(faults, "{fault}[[ d = {#d},|]] {?p})"):
        test = study.json["residual_tests"][FAULTS[each["fault"]]]
        assert same_p(each["p"], test["p_value"])
        assert each["d"] is None or same(each["d"], test["statistic"])
        yield test["p_value"]


@claim("The least-squares residuals show {faults}.")
def faults_found(study, faults):
    assert max(p_values(study, faults)) < 0.05


@claim("In the least-squares residuals, the evidence of {faults} is not significant.")
def faults_not_found(study, faults):
    assert min(p_values(study, faults)) >= 0.05


@claim("Their skewness ({#skewness}) and excess kurtosis ({#kurtosis}) are small, however.")
def nearly_normal(study, skewness, kurtosis):
    shape = study.json["residual_tests"]["jarque_bera"]
    assert same(skewness, shape["skewness"])
    assert same(kurtosis, shape["excess_kurtosis"])
    assert abs(shape["skewness"]) < 0.5
    assert abs(shape["excess_kurtosis"]) < 1


@claim("The autocorrelation is slight, however (r = {#r}).")
def nearly_uncorrelated(study, r):
    own = 1 - study.json["residual_tests"]["durbin_watson"]["statistic"] / 2
    assert same(r, own)
    assert abs(own) < 0.1


@claim("The variance changes only slightly with the predictors, however.")
def nearly_equal_variance(study):
    explained = 2 * study.json["residual_tests"]["breusch_pagan"]["original"] / study.fit["summary"]["n"]
    assert math.sqrt(explained) < 0.1


@claim("The residuals are {way} autocorrelated (Durbin–Watson d = {#d}, {?p}).")
def autocorrelated(study, way, d, p):
    test = study.json["residual_tests"]["durbin_watson"]
    assert way == ("positively" if test["statistic"] < 2 else "negatively")
    assert same(d, test["statistic"])
    assert same_p(p, test["p_value"])
    assert test["p_value"] < 0.05


no_claim("If the rows are in time order, the standard errors are probably too small and the tests too {}.")


@claim("The residual is larger than chance explains for {}.")
def outlying(study):
    assert study.findings("outlying_rows")
