"""A study for each seed: varied in its rows, its terms, its errors and its estimator."""

import numpy as np

import ridgelab as rl

NAMES = ("gdp", "pop", "coal", "oil", "gas", "wind", "rain", "sun", "snow")
LEVELS = np.array(["low", "mid", "top", "vast"], dtype=object)

OPTIONS = [
    *[{}] * 6,
    *[{"select": True}] * 4,
    *({"k": k} for k in ("trace", "trace", "hkb", "reml", "loo", 0.001, 0.05, 2.0)),
    {"drop": "first"},
    {"drop": "first", "k": "gcv"},
    {"signs": "first"},
    {"method": "lasso", "penalty": 0.1},
    *({"method": method} for method in ("ols", "ols", "stepwise", "pcr", "liu", "stein")),
    {"method": "lasso", "penalty": "gcv"},
    {"method": "lasso", "penalty": 0.001},
    {"method": "pls", "components": 1},
    {"method": "elastic-net", "penalty": 0.05},
    {"select": True, "method": "ols"},
]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def study_of(seed):
    rng = np.random.default_rng(seed)
    rows = pick(rng, ["series", "series", "panel", "groups", "independent", "independent"])
    data, keywords = _rows(rng, rows)
    n = len(next(iter(data.values())))
    names = list(NAMES[: pick(rng, [1, 2, 2, 3, 3, 3, 4, 5, 7, 9])])
    columns = _predictors(rng, n, len(names), trending=rows == "series")
    logs = rng.random() < 0.4
    data |= {name: np.exp(x / 4 + 2) if logs else x + 6 for name, x in zip(names, columns.T, strict=True)}
    terms = [f"log({name})" if logs else name for name in names]
    first = terms[0]
    signal = columns @ (rng.normal(size=len(names)) * rng.choice([0, 0.1, 1, 1], len(names)))
    signal += _further_terms(rng, data, terms, columns, in_time=rows == "series")
    y = signal + pick(rng, [0.003, 0.1, 0.3, 1, 1, 4]) * _errors(rng, data, columns, rows)
    logged = rng.random() < (0.8 if logs else 0.1)
    data["y"] = np.exp(y / y.std() / 3) * 50 if logged else y + pick(rng, [0, 40, 40])
    if rng.random() < 0.1:
        data[names[0]][rng.integers(1, n - 1, pick(rng, [1, 3]))] = np.nan
    if rows == "independent" and rng.random() < 0.15:
        data["weight"], keywords["weights"] = rng.uniform(0.3, 3, n), "weight"
    options = dict(pick(rng, OPTIONS))
    if options.get("drop"):
        options["drop"] = first if len(terms) > 1 else None
    if options.get("signs"):
        options["signs"] = {first: pick(rng, "+-")}
    if rows == "series" and set(data) == {"year", "y", *names} and rng.random() < 0.6:
        options["scenarios"] = _scenarios(rng, names, 1980 + n)
    formula = f"{'log(y)' if logged else 'y'} ~ {' + '.join(terms)}"
    model = rl.Model(data, formula, **keywords)
    return rl.analyze(model, **options if model.has_least_squares else {})


def _rows(rng, kind):
    if kind == "series":
        return {"year": 1980 + np.arange(pick(rng, [12, 18, 24, 30]))}, {}
    if kind == "independent":
        return {"y": np.zeros(pick(rng, [8, 16, 25, 110, 150, 3000, 4500]))}, {"time": "none"}
    units, each = pick(rng, [6, 12, 20]), pick(rng, [6, 10, 20])
    data = {"unit": np.repeat([f"u{i}" for i in range(units)], each).astype(object)}
    if kind == "groups":
        return data, {"group": "unit"}
    return data | {"year": np.tile(2000 + np.arange(each), units)}, {"time": "year", "group": "unit"}


def _predictors(rng, n, size, trending):
    common, own = rng.normal(size=(n, 1)), rng.normal(size=(n, size))
    if trending:
        common, own = (common + 1).cumsum(axis=0), own.cumsum(axis=0)
    common, own = ((x - x.mean(axis=0)) / x.std(axis=0) for x in (common, own))
    apart = pick(rng, [0.03, 0.1, 0.25, 1, 3]) * rng.choice([1, 1, 1, 5], size)
    return (common + apart * own) / np.hypot(1, apart)


def _further_terms(rng, data, terms, columns, in_time):
    """Adds to the `data` and the `terms`, and gives what that adds to the response."""
    size, first = pick(rng, [0, 0.3, 1, -1]), columns[:, 0]
    match pick(rng, ["", "", "", "square", "square", "product", "factor", "factor", "dummy", "other"]):
        case "square":
            terms.append(f"{terms[0]}^2")
            return size * first**2
        case "product" if len(terms) > 1:
            terms.append(f"{terms[0]}:{terms[1]}")
            return size * first * columns[:, 1]
        case "factor":
            cuts = pick(rng, [[0.5], [0.2, 0.7], [0.2, 0.7], [0.02, 0.4, 0.7]])
            ordered = pick(rng, [0, 1]) * first + rng.normal(size=len(first))
            codes = np.searchsorted(np.quantile(ordered, cuts), ordered)
            data["kind"] = LEVELS[codes]
            terms += ["kind", *pick(rng, [[], [], [f"{terms[0]}:kind"]])]
            return size * codes
        case "dummy":
            data["war"] = (first + rng.normal(size=len(first)) > 0.5).astype(float)
            terms.append("war")
            return size * data["war"]
        case "other" if in_time:
            terms.append(pick(rng, ["lag(y)", f"lag({terms[0]})", "year"]))
        case "other":
            data["twice"] = 2 * data[NAMES[0]]
            terms.append(terms[0].replace(NAMES[0], "twice"))
    return 0


def _errors(rng, data, columns, rows):
    n = len(columns)
    errors = pick(
        rng, [rng.normal(size=n)] * 2 + [rng.standard_t(2, n), rng.gamma(40, size=n) / 6, rng.random(n)]
    )
    errors = (errors - errors.mean()) * np.exp(pick(rng, [0, 0.035, 0.035, 0.6]) * columns[:, 0])
    if rows == "series":
        return pick(rng, [errors, errors.cumsum()])
    if "unit" in data:
        units = np.unique(data["unit"], return_inverse=True)[1]
        return errors + pick(rng, [0, 1]) * rng.normal(size=units.max() + 1)[units]
    return errors


def _scenarios(rng, names, start):
    """Two scenarios, whose growth changes half way, so that some paths turn."""
    table = {"scenario": ["one", "one", "two", "two"], "from": [start, start + 4] * 2}
    table["to"] = [start + 3, start + 7] * 2
    return table | {name: [f"{rate}%" for rate in rng.integers(-4, 6, 4)] for name in names}
