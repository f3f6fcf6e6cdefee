"""Fixed or random effects: Mundlak's test, and the fit with random effects for the units.

Both set the regression within the units beside the one between their means, and keep any other absorbed
effects, such as the periods'. Those take up their own part of each unit's means. So the units' effects in
the columns [X, y] can stand for the means, and the rows need not be read for them.
"""

from dataclasses import dataclass

import numpy as np

from ridgelab.inference.basis import Basis, orthogonal_part, orthonormal, whitening
from ridgelab.inference.clustering import clusters_of, levels_of
from ridgelab.inference.clusters import ClusterTest, Moments, has_exact_df, hotelling, wishart_df
from ridgelab.inference.leverage import MAX_EXACT_LEVELS
from ridgelab.inference.plan import plan_of
from ridgelab.model import Model
from ridgelab.model.formula import INTERCEPT
from ridgelab.model.problem.sums import Piece, RowSum
from ridgelab.numerics.dd import DD, Array
from ridgelab.numerics.distinct import agreed, label_of_each
from ridgelab.numerics.elimination import dependences
from ridgelab.numerics.rows import Codes
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.numerics.summary import reciprocal

MAX_BETWEEN_CELLS = 20_000_000
"""Mundlak's test and random effects are not given past this many units times other absorbed levels."""

# With 2 degrees of freedom between the units, Mundlak's test rejected 11% of true nulls, and with 5, 8%.
_FEWEST_BETWEEN = 5

# A column is aliased if the earlier ones leave less than this share of its length.
_ALIASED = 1e-7


@dataclass(frozen=True)
class Mundlak:
    """Hausman's test in its regression form, made robust: whether slopes within and between units agree."""

    f: float
    df: int
    df_residual: float
    p_value: float
    significant: bool
    """If so, the units' effects are correlated with the terms, and random effects are biased."""
    test: str = "Hausman–Mundlak"


@dataclass(frozen=True)
class RandomTerm:
    term: str
    estimate: float
    std_error: float
    """The classical one, which takes the errors within a unit as independent. No verdict rests on it."""


@dataclass(frozen=True)
class RandomEffects:
    terms: tuple[RandomTerm, ...]
    """With the intercept first, which is that of the average period."""
    n: float
    units: int
    sigma_unit: float
    sigma: float
    """The standard deviations of the units' effects, and of the errors within."""


@dataclass(frozen=True, eq=False)
class _Units:
    factor: int
    """Their position among the absorbed factors."""
    clusters: Codes | None
    """Each one's cluster, unless some have several."""
    shares: Array
    """Units by the other absorbed levels: the mean of each dummy, scaled to length 1 and centred."""
    within: Array
    """The cross-products of those dummies within the units."""


def sums_for_units(model: Model) -> list[RowSum[_Units]]:
    """What `mundlak` and `random_effects` need of the rows, to share a pass. Nothing if they do not apply."""
    if model.effects is None or (unit := model.structure.group) not in model.absorbed:
        return []
    factor, sizes, clusters = model.absorbed.index(unit), model.effects.sizes, clusters_of(model)
    others = [index for index in range(len(sizes)) if index != factor]
    count = sum(sizes[index] for index in others)
    if count > MAX_EXACT_LEVELS or count * sizes[factor] > MAX_BETWEEN_CELLS:
        return []
    assert clusters is not None and model.effects.dummies is not None
    totals, table = model.effects.weights[factor], model.effects.dummies.table

    def of(piece: Piece) -> list[Array | None]:
        return [label_of_each(levels_of(piece.rows)[factor], piece.shared(clusters.codes_of), sizes[factor])]

    def finish(found: list[Array | None]) -> _Units:
        shares, within = np.zeros((len(totals), 0)), np.zeros((0, 0))
        if others:
            products = np.block([[table(down, across).toarray() for across in others] for down in others])
            scale = products.diagonal() ** -0.5
            shares = np.hstack([table(factor, each).toarray() for each in others]) * scale / totals[:, None]
            within = products * np.outer(scale, scale) - shares.T @ (shares * totals[:, None])
            shares -= totals @ shares / totals.sum()
        return _Units(factor, None if found[0] is None else found[0].astype(np.intp), shares, within)

    return [RowSum(model.whole, _Units, of, agreed, finish)]


def _units_of(model: Model) -> _Units | None:
    return next((each.value() for each in sums_for_units(model) if model.has_least_squares), None)


def mundlak(model: Model) -> Mundlak | None:
    """The joint test of the units' means of the terms, added to the pooled model (Mundlak 1978), by HTZ.

    That model is the regression within plus the one between, which are orthogonal within every unit. So
    its scores and its moments are theirs together. None unless the model absorbs its units and has the usual
    cluster test, with units enough for a regression between them.
    """
    plan, units = plan_of(model), _units_of(model)
    if units is None or units.clusters is None or plan.reason is not None:
        return None
    within, basis = plan.tests[0], Basis.of(model)
    assert isinstance(within, ClusterTest)
    between, lengths = _between(model, units, basis.whitener @ within.whitener)
    to_between = np.eye(len(between.whitener), len(lengths)) / lengths
    on_between = between.whitener.T @ to_between
    unknown = [within.alone, to_between.T @ between.absorbed, on_between.T @ between.alone]
    own = np.eye(len(lengths))
    for directions in unknown:
        own = orthogonal_part(own, directions)
    # Contrasts whose differences would have a covariance of I, were the errors independent.
    own, other = np.split(orthonormal(np.vstack([own, on_between @ own])), [len(own)])
    if not 0 < (size := own.shape[1]) < within.groups or between.df_residual < _FEWEST_BETWEEN:
        return None
    exact = has_exact_df(within.groups, within.link_width + between.link_width, size)
    squares = np.empty((within.groups, 1, size, size))
    links = np.empty((within.groups, 1, size, between.link_width if exact else size))
    for one in between.moments(other[None], exact=exact):
        squares[one.groups], links[one.groups] = one.own, one.links

    def together(one: Moments) -> Moments:
        linked = np.concatenate([one.links, links[one.groups]], 3) if exact else one.links + links[one.groups]
        return Moments(one.groups, one.own + squares[one.groups], linked)

    df = wishart_df(map(together, within.moments(own[None], exact=exact)), within.groups, exact=exact).item()
    gaps = (between.shift @ to_between - basis.coordinates @ within.whitener) @ own
    scores = between.scores @ other - within.scores @ own
    found = hotelling(gaps, scores, df, float(np.vdot(scores, scores)))
    return (
        Mundlak(found.f, size, found.df, found.p_value, found.p_value < SIGNIFICANCE) if found.size else None
    )


def _between(model: Model, units: _Units, whitener: Array) -> tuple[ClusterTest, Array]:
    """The first columns are the standardized terms times `whitener`, each divided by the length it gives.

    Then comes what the other terms have apart from those, as one that is constant within units has.
    """
    effects, scaling = model.effects, model.independent.scaling
    assert effects is not None and units.clusters is not None
    weights, (*terms, response) = effects.weights[units.factor], effects.values[units.factor]
    x, whitener = np.transpose(terms), whitener * scaling.inverse_lengths[:, None]
    tested = x @ whitener
    rest = (x - tested @ whitener.T @ model.summary.scatter.hi[:-1, :-1]) * reciprocal(effects.lengths[:-1])
    lengths = np.maximum(np.sqrt(weights @ tested**2), 1)
    constant = np.full(len(x), weights.sum() ** -0.5)
    design = np.column_stack([tested / lengths, rest[:, ~scaling.in_fit], units.shares, constant])
    return ClusterTest.of(design, response / scaling.response_length, weights, units.clusters, None), lengths


def random_effects(model: Model) -> RandomEffects | None:
    """Generalized least squares with the variances of Swamy and Arora (1972), as Baltagi and Chang (1994)
    extend them to unbalanced panels: those of R's plm, and of Stata's xtreg with the options re and sa.

    With w a unit's weight, its means count for w·σ²/(σ² + w·σᵤ²) rows. None unless the model absorbs its
    units, and both regressions leave an error.
    """
    if (units := _units_of(model)) is None or not model.independent.residual_share:
        return None
    effects, scaling = model.effects, model.independent.scaling
    assert effects is not None
    weights, scale = effects.weights[units.factor], reciprocal(effects.lengths)
    constant, levels = np.full(len(weights), weights.sum() ** -0.5), len(units.within)
    means = np.column_stack([units.shares, constant, effects.values[units.factor].T * scale])
    within = np.zeros((means.shape[1],) * 2)
    within[:levels, :levels] = units.within
    within[levels + 1 :, levels + 1 :] = model.summary.scatter.hi * np.outer(scale, scale)
    error = model.independent.residual_share * (scaling.response_length * scale[-1]) ** 2
    error /= model.independent.df_residual
    rows = means * np.sqrt(weights)[:, None]
    span = rows[:, :-1] @ whitening(rows[:, :-1].T @ rows[:, :-1], len(within))[0]
    if (df_between := len(span) - span.shape[1]) < 1:
        return None
    rss = np.square(rows[:, -1] - span @ (rows[:, -1] @ span)).sum()
    of_units = max((rss - df_between * error) / (weights @ (1 - np.square(span).sum(axis=1))), 0)
    products = within + means.T @ (means * (weights * error / (error + weights * of_units))[:, None])
    dummies = whitening(products[:levels, :levels], len(products))[0].T @ products[:levels, levels:]
    products = products[levels:, levels:] - dummies.T @ dummies
    kept = np.ones(len(products) - 1, bool)
    kept[[each.term for each in dependences(DD.of(products[:-1, :-1]), _ALIASED * kept)]] = False
    inverse = np.linalg.inv(products[:-1, :-1][np.ix_(kept, kept)])
    solution = inverse @ (sums := products[:-1, -1][kept])
    variance = (products[-1, -1] - solution @ sums) / (model.n - len(dummies) - len(solution))
    to_terms = np.diag(np.append(constant[0], scale[:-1]))
    to_terms[0, 1:] = -effects.means[:-1] * scale[:-1]
    to_terms = np.where(kept[:, None], to_terms[:, kept] / scale[-1], np.nan)
    estimates = to_terms @ solution
    estimates[0] += effects.means[-1]
    errors = np.sqrt(variance * np.einsum("ij,ij->i", to_terms @ inverse, to_terms))
    terms = tuple(map(RandomTerm, (INTERCEPT, *model.names), estimates.tolist(), errors.tolist()))
    return RandomEffects(terms, model.n, len(weights), *(np.sqrt([of_units, error]) / scale[-1]).tolist())
