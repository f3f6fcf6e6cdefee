"""Checkers for what is said of the errors of fit and of prediction, and of the forecasts."""

import math

from claims.reading import IN_PART, claim, no_claim, same, value

no_claim("{} shows the paths, {} their peaks and last values, and {} the forecast for each period.")

SCHEMES = {
    "later periods are predicted from earlier ones alone": ("rolling",),
    "observations are left out and predicted": {"leave_one_out", "folds"},
    "whole groups are left out and predicted": {"groups"},
    "each period is predicted from the earlier ones": {"rolling"},
    "later periods are forecast from earlier ones alone, starting from the last observed value": {"rolling"},
}


@claim("The fitted values of y have a mean absolute relative error of {#error}%.")
def mean_relative_error(study, error):
    assert same(error, 100 * study.json["accuracy"]["mape"])


@claim("The mean absolute error of the fitted values of y is {#error}.")
def mean_error(study, error):
    assert same(error, study.json["accuracy"]["mae"])


@claim("The largest [[{relative} |]]error is {#error}{%}, for {}.")
def largest_error(study, relative, error):
    accuracy, key = study.json["accuracy"], "relative_error" if relative else "error"
    error_in_json = accuracy["largest"] and accuracy["largest"][key] * (100 if relative else 1)
    if error_in_json is None:  # JSON holds no row of a named unit.
        assert abs(value(error)) + 0.005 >= (100 * accuracy["mape"] if relative else accuracy["mae"])
        return IN_PART
    assert same(error, error_in_json)
    assert all(abs(row[key]) <= abs(accuracy["largest"][key]) for row in accuracy["rows"] or ())
    return None


@claim("When {scheme}, the root mean squared error (RMSE) of {} is {#rmse}.")
def error_of_prediction(study, scheme, rmse):
    validation = study.json["validation"]
    assert validation["scheme"] in SCHEMES[scheme]
    assert validation["anchored"] == ("last observed value" in scheme)
    assert same(rmse, validation["rmse"])


@claim("The equation's own values, with no such correction, have an RMSE of {#rmse}.")
def error_without_anchor(study, rmse):
    assert same(rmse, study.own["fitted_rmse"])


@claim(
    "The RMSE of least squares on all the terms is {#rmse}.",
    "With the correction, least squares on all the terms has an RMSE of {#rmse}.",
)
def error_of_least_squares(study, rmse):
    assert same(rmse, study.comparison[0]["rmse"])
    assert study.comparison[0]["method"] == "ols"


@claim("That is no better than always predicting the mean.")
def no_better_than_the_mean(study):
    response = study.json["correlations"]["descriptives"][0]
    validation = study.json["validation"]
    assert validation["rmse"] >= 0.9999 * validation["mean_rmse"]
    if validation["scheme"] == "leave_one_out" and not study.json["data"]["weights"]:
        assert math.isclose(validation["mean_rmse"], response["std_dev"] / math.sqrt(1 - 1 / response["n"]))


@claim("Each variable grows from its value in {#year}, the last period observed.")
def start_of_growth(study, year):
    assert same(year, study.json["forecast"]["history"][-1]["time"])


@claim(
    "So that the paths start where the data end, each forecast is {}, which is {#residual} on the scale {}."
)
def anchored(study, residual):
    scale = math.log if study.response == "log(y)" else float
    for point in study.json["forecast"]["paths"]:
        assert same(residual, scale(point["forecast"]) - scale(point["fitted"]))


COURSES = (
    "peaks in {#year} at {#peak}, and is",
    "{rising} no peak within the horizon, and reaches",
    "is {falling} at the start, with no peak ahead, and is",
)


@claim(
    *(
        f"In scenario '{{name}}', the forecast of y {course} {{#last}} in {{#end}}"
        "[[ (95% prediction interval {#low} to {#high})|]][[|, but {doubt}]]."
        for course in COURSES
    )
)
def course_of_forecast(
    study, name, last, end, low, high, doubt, year=None, peak=None, rising=None, falling=None
):
    forecast = study.json["forecast"]
    path = [point for point in forecast["paths"] if point["scenario"] == name]
    top, observed = max(path, key=lambda point: point["forecast"]), forecast["history"][-1]["observed"]
    assert same(last, path[-1]["forecast"])
    assert same(end, path[-1]["time"])
    assert (low is None) == (path[-1]["pred_low"] is None)
    assert low is None or (same(low, path[-1]["pred_low"]) and same(high, path[-1]["pred_high"]))
    if rising:
        assert math.isclose(top["forecast"], path[-1]["forecast"])
    elif falling:
        assert top is path[0] or top["forecast"] <= observed
    else:
        assert same(year, top["time"])
        assert same(peak, top["forecast"])
        assert top["forecast"] > max(observed, path[-1]["forecast"])
    (judged,) = [each for each in forecast["peaks"] if each["scenario"] == name]
    assert (doubt is None) == (judged["established"] or (judged["established"] is None and not peak))


@claim("At its farthest, scenario '{name}' lies {#times} times as far from the centre of the data as any {}.")
def farthest(study, name, times):
    point = max(study.json["forecast"]["paths"], key=lambda point: point["distance"] or 0)
    assert same(times, point["distance"])
    assert point["scenario"] == name


@claim(
    "[[These forecasts go {outside} the data, and hold {}|Every path stays within the region of the data]]."
)
def extrapolates(study, outside):
    assert any(point["outside"] for point in study.json["forecast"]["paths"]) == bool(outside)
