"""Checkers for what is said of the trace, of dropped terms, of what shrinkage achieved, and of the rivals."""

import numpy as np
from claims.reading import claim, explained, no_claim, parsed, same, same_p, value
from scipy import stats

no_claim(
    "A sign or a size was expected beforehand for {}.",
    "The standard errors and tests are conditional on that selection, {}.",
    "A term enters if the p of its F test is below 0.05.",
    "A term is removed if the p of its F test is above 0.1.",
    "VIP is a term's importance in the components, and is above 1 where that is more than average.",
    "The coefficient of {} is expected to be [[positive|negative]].",
)


# The trace.


def end_of_trace(study, key):
    k, usual = study.json["ridge"]["summary"]["k"], study.json[key]["path"][-1]["k"]
    if 0.01 <= k <= 100:
        return max(0.2, 3 * k)
    return 2 * k if 1 < k / usual <= 1e4 else usual


def curves(study):
    """By term, over the range of the figure that was last cited."""
    names, end = study.about["trace"]
    grid = np.concatenate([[0], np.geomspace(1e-9 * end, end, 120)])
    return dict(zip(names, study.ridge(names, grid).T, strict=True))


@claim("{} follows each standardized coefficient as the ridge parameter k grows from 0 to {#end}.")
def first_trace(study, end):
    assert same(end, end_of_trace(study, "trace"))
    study.about["trace"] = study.names, end_of_trace(study, "trace")


@claim("{} is the trace of the remaining terms.")
def second_trace(study):
    study.about["trace"] = study.kept, end_of_trace(study, "selected_trace")
    assert study.kept != study.names


@claim("The coefficient changes sign for {terms}.")
def changes_sign(study, terms):
    drawn = curves(study)
    for each in parsed(terms, "{term}[[ (from {#start} to {#end})|]]"):
        curve = drawn[study.term(each["term"])]
        assert curve.min() < 0 < curve.max()
        if each["start"]:
            assert same(each["start"], curve[0])
            assert value(each["start"]) * value(each["end"]) < 0
            assert curve.min() * 1.1 - 0.005 <= value(each["end"]) <= curve.max() * 1.1 + 0.005


@claim("The coefficient moves but keeps its sign for {terms}.")
def keeps_sign(study, terms):
    for curve in map(curves(study).get, study.terms(terms)):
        assert np.ptp(curve) > 0.095
        assert curve.min() > -0.006 or curve.max() < 0.006


@claim("The coefficient changes by no more than 0.1 for {terms}.")
def hardly_moves(study, terms):
    assert all(np.ptp(curve) < 0.105 for curve in map(curves(study).get, study.terms(terms)))


@claim("The curves of {a} and {b} make up for each other, so the two terms carry much the same information.")
def make_up(study, a, b):
    """At some k their moves since least squares are large, and nearly cancel."""
    first, second = (curve - curve[0] for curve in map(curves(study).get, study.terms(f"{a}, {b}")))
    r = study.r[study.term(a), study.term(b)]
    assert abs(r) >= 0.9
    assert ((np.abs(first + np.sign(r) * second) < np.abs(first) / 2) & (np.abs(first) > 0.05)).any()


@claim("The ridge parameter [[was set to |]]k = {#k}[[| was chosen by {}]].")
def the_k(study, k):
    assert same(k, study.fit["summary"]["k"])


def speeds(study):
    k = study.fit["summary"]["k"]
    step = 0.001 * (k or 1e-6)
    moved = study.ridge(study.kept, k + step) - study.ridge(study.kept, k)
    return dict(zip(study.kept, np.abs(moved) / step, strict=True))


@claim(
    "At that value the coefficient is still moving quickly for {terms}, and so depends on the choice of k."
)
def unsettled(study, terms):
    assert min(map(speeds(study).get, study.terms(terms))) > 1


@claim("At that value all the curves have levelled off.")
def settled(study):
    k = study.fit["summary"]["k"]
    further = np.abs(study.ridge(study.kept, max(10 * k, 0.05)) - study.ridge(study.kept, k))
    assert all((np.array([*speeds(study).values()]) < 1.1) | (further <= 0.05))


def past_the_cap(study):
    """The fit's loss of R², as a share of what the confidence region of least squares allows."""
    summary, least = study.fit["summary"], study.r_squared(study.kept)
    p, df = summary["df_model"], summary["df_residual"]
    return (least - explained(summary)) / ((1 - least) * p * stats.f.ppf(0.95, p, df) / df)


@claim("A larger k would take the fit outside the 95% confidence region of least squares on the same terms.")
def at_the_cap(study):
    assert abs(past_the_cap(study) - 1) < 1e-3


@claim(
    "It shrinks more than the data support: the fit lies outside the 95% confidence region of least squares."
)
def beyond_the_cap(study):
    assert past_the_cap(study) > 1


@claim("The data support a ridge parameter of at most {#cap}.")
def the_cap(study, cap):
    assert same(cap, study.fit["cap"])
    beyond_the_cap(study)


@claim(
    "The criterion for k finds nothing in the predictors worth keeping, so every coefficient is shrunk {}."
)
def nothing_worth_keeping(study):
    assert explained(study.fit["summary"]) < 1e-6


@claim("For {terms} the sign comes from shrinkage: least squares on the same terms gives the opposite one.")
def sign_from_shrinkage(study, terms):
    independent = [name for name in study.kept if "twice" not in name or len(study.kept) < len(study.names)]
    least = dict(zip(independent, study.ridge(independent, 0), strict=True))
    assert all(least[term] * study.by_term("estimate")[term] < 0 for term in study.terms(terms))


@claim("That first holds at k = {#k}[[|, which the data reject]].")
def sign_first_holds(study, k):
    (found,) = study.findings("sign_reachable")
    at = study.kept.index(found["term"])
    assert same(k, found["k"])
    assert study.ridge(study.kept, 1.01 * found["k"])[at] * value(found["sign"] + "1") > 0
    assert study.ridge(study.kept, 0)[at] * value(found["sign"] + "1") < 0


# Dropped terms.


def p_of_drop(study, term):
    """By the F test, among the terms that were left at the time."""
    gone = study.json["dropped"][: study.json["dropped"].index(term)]
    before = [name for name in study.names if name not in [c for each in gone for c in study.columns(each)]]
    after = [name for name in before if name not in study.columns(term)]
    study.about["drop"] = term, before, after
    df = study.ols["summary"]["df_residual"] + study.rank(study.names) - study.rank(before)
    lost = study.rank(before) - study.rank(after)
    f = (study.r_squared(before) - study.r_squared(after)) / lost / ((1 - study.r_squared(before)) / df)
    return stats.f.sf(f, lost, df)


@claim("{term} was dropped, because its coefficient {}, and the classical test does not tell {} ({?p}).")
def dropped_as_idle(study, term, p):
    assert same_p(p, own := p_of_drop(study, study.term(term)))
    assert own >= 0.05


@claim(
    "{term} was dropped, because it is nearly collinear with {partner}, and with both the trace does not {}.",
    "{term} was dropped, because it is one of the terms that keep the trace from settling at any k {}.",
)
def dropped_as_unstable(study, term, partner=None):
    p_of_drop(study, study.term(term))
    assert np.linalg.inv(study.matrix(study.about["drop"][1])).diagonal().max() >= 10
    assert partner is None or abs(study.r[study.term(term), study.term(partner)]) >= 0.9


@claim("The classical test {verdict} against the drop ({?p}).")
def evidence_on_drop(study, verdict, p):
    assert same_p(p, own := p_of_drop(study, study.about["drop"][0]))
    assert verdict == ("is" if own < 0.05 else "has nothing")


@claim("Reading the ridge trace led to dropping {terms}.")
def many_drops(study, terms):
    assert study.terms(terms) == [row["term"] for row in study.json["selection"]]
    study.about["drop"] = None, study.names, study.kept


def needed(study):
    after = study.about.get("drop")
    tested = [row["term"] for row in study.json["selection"] if row["reason"] != "redundant"]
    found = {term: p for term in tested if (p := p_of_drop(study, term)) < 0.05}
    study.about["drop"] = after
    return found


@claim("The classical test is against dropping {terms}.", "The data are against dropping {terms}.")
def against_drops(study, terms):
    said = {study.term(each["term"]): each["p"] for each in parsed(terms, "{term}[[ ({?p})|]]")}
    assert said.keys() == needed(study).keys()
    assert all(p is None or same_p(p, needed(study)[term]) for term, p in said.items())


@claim("Just before each drop, the classical test had nothing against it.")
def nothing_against_drops(study):
    assert not needed(study)


@claim("For least squares, R² went from {#before} to {#after}.")
def cost_of_drop(study, before, after):
    assert all(map(same, (before, after), map(study.r_squared, study.about["drop"][1:])))


@claim(
    "The final fit, which lacks {terms}, has {#ratio} times the residual sum of squares of least squares on "
    "all the terms, whose 95% confidence region allows {#allowed}."
)
def smaller_fit(study, terms, ratio, allowed):
    whole = study.ols["summary"]
    p, df = whole["df_model"], whole["df_residual"]
    assert study.terms(terms) == study.json["dropped"]
    own, limit = study.fit["summary"]["rss"] / whole["rss"], 1 + p * stats.f.ppf(0.95, p, df) / df
    assert same(ratio, own)
    assert same(allowed, limit)
    study.about["outside"] = own > limit


@claim("The final fit leaves out {terms} by choice.")
def left_out_by_choice(study, terms):
    assert set(study.terms(terms)) <= set(study.json["dropped"])


@claim("The classical F test of the drop gives {?p}.")
def f_test_of_drops(study, p):
    whole = study.ols["summary"]
    lost, df = whole["df_model"] - study.fit["summary"]["df_model"], whole["df_residual"]
    f = (explained(whole) - study.r_squared(study.kept)) / lost / ((1 - explained(whole)) / df)
    own = stats.f.sf(f, lost, df)
    assert same_p(p, own)
    study.about["classical"] = own < 0.05 or study.about["outside"]
    study.about["f_test_is_against"] = own < 0.05


@claim("That test alone does not reject the drop, but the fit lies outside that region.")
def only_outside_the_region(study):
    assert study.about["outside"]
    assert not study.about["f_test_is_against"]
    study.about["region_is_named"] = True


def p_of_smaller_fit(study):
    """Where one whole variable has gone, it is that of its verdict."""
    p = study.findings("smaller_model")[0]["test_p"]
    gone = [name for name in study.names if name not in study.kept]
    assert all(abs(row["p_value"] - p) < 1e-9 for row in study.json["effects"] if row["terms"] == gone and p)
    return p


@claim("So the data [[reject|{denied} not reject]] this smaller fit.")
def verdict_on_smaller_fit(study, denied):
    p = p_of_smaller_fit(study)
    assert study.about["classical"] == (denied is None)
    assert denied or study.about["f_test_is_against"] or study.about["region_is_named"]
    assert denied is None or p is None or p >= 0.05


@claim("The test that suits the rows [[rejects|{denied} not reject]] the drop ({?p}).")
def suitable_test_of_drops(study, denied, p):
    assert same_p(p, own := p_of_smaller_fit(study))
    assert (own < 0.05) == (denied is None)


@claim("The selection is unstable.")
def unstable_selection(study):
    assert any(0 < row["dropped_share"] < 1 for row in study.json["stability"])


@claim("When it was repeated on {#times} other samples of the rows, these terms were dropped in {}: {terms}.")
def shares_dropped(study, times, terms):
    shares = {row["term"]: row["dropped_share"] for row in study.json["stability"]}
    assert same(times, study.json["validation"]["folds"])
    for each in parsed(terms, "{term} ({#share}%)"):
        assert same(each["share"], 100 * shares[study.term(each["term"])])


# The tuning of other estimators.


@claim(
    "Cross-validation chose the number of principal components: {#kept} out of {#total}.",
    "The number of components was set to {#kept}, out of {#total}.",
)
def components(study, kept, total):
    assert same(kept, study.fit["summary"]["components"])
    assert same(total, study.fit["summary"]["df_model"])


@claim("The penalty [[was set to |]]{#penalty}[[| was chosen by {}]].")
def the_penalty(study, penalty):
    assert same(penalty, study.fit["summary"]["penalty"])


@claim("The lasso's share of it is {#share}.")
def share_of_the_lasso(study, share):
    assert same(share, study.fit["summary"]["l1_ratio"])


@claim("The fit keeps {#kept} of the {#total} terms.")
def terms_kept(study, kept, total):
    assert same(kept, sum(bool(row["estimate"]) for row in study.fit["terms"][1:]))
    assert same(total, len(study.kept))


@claim(
    "Every least-squares slope was multiplied by the positive-part James–Stein factor, c = {#factor}.",
    "The rule 'dcl' chose Liu's parameter d = {#factor}, where 1 gives least squares.",
)
def the_factor(study, factor):
    assert same(factor, study.fit["summary"]["d" if study.fit["method"] == "liu" else "factor"])


@claim("Least squares accounts for {#share}% of the variance of {} (F({#df}, {#residual}) = {#f}, {?p}).")
def after_stepwise_selection(study, share, df, residual, f, p):
    summary = study.fit["summary"]
    assert same(share, 100 * summary["r_squared"])
    assert all(map(same, (df, residual, f), (summary[key] for key in ("df_model", "df_residual", "f"))))
    assert same_p(p, summary["p_value"])


@claim("The final model has {terms}.")
def final_model(study, terms):
    assert [name for term in study.terms(terms) for name in study.columns(term)] == study.kept


@claim("The smallest penalty on the path predicts best, so this fit is practically least squares.")
def practically_least_squares(study):
    assert study.ols["summary"]["r_squared"] - study.fit["summary"]["r_squared"] < 1e-4


# What the fit achieved.


def vifs_of_fit(study):
    """The lasso's are those of least squares on the terms that it keeps."""
    if study.fit["method"] != "lasso":
        return {term: vif for term, vif in study.by_term("vif").items() if vif is not None}
    kept = [term for term in study.kept if study.by_term("estimate")[term]]
    return dict(zip(kept, np.linalg.inv(study.matrix(kept)).diagonal(), strict=True))


def by_trace_rule(study):
    return [row for row in study.comparison if row["rule"] == "trace"][-1]


@claim("The largest VIF is {#vif} in this fit, against {#ols} for least squares on all the terms.")
def vif_achieved(study, vif, ols):
    assert same(vif, max(vifs_of_fit(study).values()))
    assert same(ols, max(filter(None, study.by_term("vif", "ols").values())))


@claim("This estimator has no VIFs, so how far it steadies the coefficients is not measured.")
def no_vifs(study):
    assert not vifs_of_fit(study)


@claim("Severe collinearity remains for {terms}, so single coefficients must be read with caution.")
def remains(study, terms):
    study.about["remains"] = True
    for each in parsed(terms, "{term} (VIF {#vif})"):
        assert same(each["vif"], vif := vifs_of_fit(study)[study.term(each["term"])])
        assert vif > 10


@claim("Severe collinearity remains in this fit, with a VIF of {#vif}.")
def remains_for_the_author(study, vif):
    assert study.about["remains"]
    assert any(same(vif, each) for each in vifs_of_fit(study).values() if each > 10)


@claim("More shrinkage was not taken, because the data do not support it.")
def no_more_is_supported(study):
    assert past_the_cap(study) > 0.999


@claim("More shrinkage was not taken, because {what} does not call for it.")
def no_more_is_called_for(study, what):
    """Prediction is no reason to give for a fit that the steadier one beats at it."""
    rule = study.fit["summary"]["rule"]
    assert rule
    assert ("cross-validation" in what) == (rule in ("gcv", "cv", "loo"))
    if "aims at prediction" in what and study.findings("steadier_fit"):
        assert not (by_trace_rule(study)["rmse"] or np.nan) < 0.99 * (study.own["rmse"] or np.nan)


@claim(
    "That criterion takes the rows as {independent}, however, and by {} also predicts better.",
    "That criterion only estimates the error, however, and in {} also predicts better.",
)
def steadier_predicts_better(study, independent=None):
    assert by_trace_rule(study)["rmse"] < study.own["rmse"]
    assert (study.json["data"]["rows"] == "independent") == (independent is None)


@claim(
    "Ridge at the trace rule's k would lower the largest VIF to {#vif}.",
    "For steadier coefficients, give [[{} and |]]--k trace: at k = {#k} the largest VIF is {#vif}.",
)
def steadier(study, vif, k=None):
    other = by_trace_rule(study)
    assert same(vif, other["largest_vif"])
    assert other["largest_vif"] < max(vifs_of_fit(study).values())
    assert k is None or same(k, other["k"])


def moves(study):
    own, other = study.own["standardized"], by_trace_rule(study)["standardized"]
    pairs = {term: (own[term] or 0, other[term] or 0) for term in study.names}
    return {term: pair for term, pair in pairs.items() if abs(pair[0] - pair[1]) >= 0.01}


@claim("It would change the standardized coefficient of {terms}[[| and {#more} more]].")
def would_change(study, terms, more):
    said = parsed(terms, "{term} (from {#start} to {#end})")
    assert len(said) + value(more or "0") == len(moves(study))
    for each in said:
        assert all(map(same, (each["start"], each["end"]), moves(study)[study.term(each["term"])]))


@claim("It would hardly change any standardized coefficient.")
def would_not_change(study):
    assert not moves(study)


@claim("Its RMSE of prediction is {#rmse}, against {#own} for this fit.")
def price_of_steadiness(study, rmse, own):
    assert same(rmse, by_trace_rule(study)["rmse"])
    assert same(own, study.json["validation"]["rmse"])


@claim("Some coefficients still move quickly at this k.")
def still_moving(study):
    assert max(speeds(study).values()) > 1


@claim("For steadier ones, give --k trace.")
def trace_rule_shrinks_more(study):
    assert by_trace_rule(study)["k"] > study.fit["summary"]["k"]


# The rivals.


@claim("[[No term changes its sign from one fit to another|The sign depends on the method for {terms}]].")
def signs_of_rivals(study, terms):
    columns = {term: [row["standardized"][term] or 0 for row in study.comparison] for term in study.names}
    both = [term for term, values in columns.items() if min(values) < -1e-13 and max(values) > 1e-13]
    assert both == (study.terms(terms) if terms else [])


def least_error(study):
    return min((row for row in study.comparison if row["rmse"]), key=lambda row: row["rmse"])


@claim("None of the others has an error of prediction more than 5% smaller.")
def no_better_rival(study):
    assert least_error(study)["rmse"] >= 0.95 * study.own["rmse"]


@claim(
    "The smallest error of prediction is that of {}: an RMSE of {#rmse}, against {#own} for this fit.",
    "Ridge predicts better than least squares here, with an RMSE of {#rmse} against {#own}.",
)
def better_rival(study, rmse, own):
    assert same(rmse, least_error(study)["rmse"])
    assert same(own, study.own["rmse"])
    assert value(rmse) < value(own)


@claim("To use it, give [[--method ridge and |]]--k {rule}.")
def way_to_the_better_rival(study, rule):
    assert (least_error(study)["method"], least_error(study)["rule"]) == ("ridge", rule)
