"""The state of a linear fit in each earlier format, as that of the next."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from ridgelab.fitting.fit.tables import TermColumns
from ridgelab.fitting.saved.records import decoded, encoded, require
from ridgelab.inference.estimates import Estimates
from ridgelab.numerics.dd import Array

Record = Mapping[str, Any]

_ABOUT_THE_FIT = ("exact_fit", "sign_from_shrinkage")


def version_2_state(record: Record) -> Record:
    """Format 1 kept the solver's eigenvectors and coordinates.

    Every figure that was printed is taken from the file's own tables, so no digit changes. Only the
    covariance and least squares are worked out.
    """
    state, model, method = record["state"], record["state"]["model"], record["method"]
    spectrum, candidates = model["spectrum"], state["candidates"]
    fitted = (model["independent"] or spectrum) if method == "ols" else spectrum
    terms = record["terms"] if model["design"]["intercept"] else [{}, *record["terms"]]
    removed, baseline = decoded(Array, state["removed"]), _baseline(model)
    shrunken = bool(removed.any() or spectrum["relations"] or baseline["slopes"] is None)
    names = (*(each.name for each in fields(TermColumns)), "p_test")
    _check_rss(record, fitted, removed)
    return {
        "estimator": method if candidates is None else "stepwise",
        "method": method,
        "settings": state["settings"],
        "tables": {**record, "cap": _cap(record)},
        "design": model["design"],
        "data": _provenance(record),
        "columns": {name: [row.get(name) for row in terms] for name in names},
        "vif": [row["vif"] for row in terms[1:]],
        "covariance_factor": _covariance_factor(record, fitted),
        "summary": record["summary"],
        "anova": record["anova"],
        "canonical": record["canonical"],
        "shrunken": method != "ols" and shrunken,
        "level": record["summary"]["level"],
        "notes": [
            *state["notes"],
            *(found for found in record["findings"] if found["code"] in _ABOUT_THE_FIT),
        ],
        "baseline": baseline,
        "whole": None,
    }


def version_3_state(state: Record) -> Record:
    """Format 2 kept only the p of the series and cluster tests."""
    test, p_values = state["summary"].get("test"), state["columns"]["p_test"]
    estimates = {each.name: [None] * len(p_values) for each in fields(Estimates)} | {"p_value": p_values}
    return {**state, "tests": test and {"test": test, "estimates": estimates}}


def _check_rss(record: Record, spectrum: Record, removed: Array) -> None:
    share = spectrum["unexplained"] + decoded(Array, spectrum["values"]) @ removed**2
    rss = share * spectrum["scaling"]["response_length"] ** 2
    require(np.isclose(rss, record["summary"]["rss"], rtol=1e-9, atol=0))


def _cap(record: Record) -> object:
    """A null stood both for no limit and for no least squares."""
    unlimited = record.get("cap") is None and record["state"]["model"]["spectrum"]["basis"] is not None
    return encoded(np.inf) if unlimited else record.get("cap")


def _provenance(record: Record) -> Record:
    data, model = record["data"], record["state"]["model"]
    reading, chosen_from = model["reading"] or {}, record["state"]["candidates"] or {}
    origin = {
        **data,
        "name": data["source"],
        "paths": [data["source"]] if reading.get("is_file") else [],
        "options": list(map(list, reading.get("options", {}).items())),
    }
    return {
        **data,
        "formula": model["formula"],
        "origin": origin,
        "weighting": data,
        "n": record["summary"]["n"],
        "labels": chosen_from.get("labels", data["labels"]),
        "dropped": chosen_from.get("dropped", model["dropped"]),
        "findings": model["findings"],
        "described": data,
    }


def _vectors(spectrum: Record) -> Array:
    shape = len(spectrum["scaling"]["means"]), len(spectrum["values"])
    basis: Array = decoded(Array, spectrum["basis"])
    return basis.reshape(shape)


def _baseline(model: Record) -> Record:
    spectrum, scaling = model["spectrum"], model["spectrum"]["scaling"]
    baseline = {
        "design": model["design"],
        "scaling": {**scaling, "total_weight": scaling["mass"]},
        "slopes": None,
        "region": model["region"],
    }
    if spectrum["basis"] is None:
        return baseline
    exact = model["independent"] or spectrum
    df = scaling["count"] - len(exact["values"]) - scaling["intercept"]
    return {
        **baseline,
        "slopes": exact["solution"]["slopes"],
        "inverse_root": encoded(_vectors(exact) / np.sqrt(decoded(Array, exact["values"]))),
        "sigma": float(np.sqrt(exact["unexplained"] / df) * scaling["response_length"]),
        "df": df,
        "relations": spectrum["relations"],
    }


def _covariance_factor(record: Record, spectrum: Record) -> object:
    filters, scaling, sigma = record["state"]["filters"], spectrum["scaling"], record["summary"]["sigma"]
    if filters is None or spectrum["basis"] is None:
        return None
    spreads = sigma * decoded(Array, filters) / np.sqrt(decoded(Array, spectrum["values"]))
    slopes = _vectors(spectrum) * spreads * decoded(Array, scaling["inverse_lengths"])[:, None]
    constant = np.append(
        sigma / np.sqrt(scaling["mass"]), -decoded(Array, spectrum["projected_means"]) * spreads
    )
    return encoded(np.vstack([constant * scaling["intercept"], np.pad(slopes, ((0, 0), (1, 0)))]))
