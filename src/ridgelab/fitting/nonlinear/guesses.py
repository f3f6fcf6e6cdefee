"""Random starting points, scaled to the data by the place of each parameter in the expression.

A parameter matters only where it is comparable with what it meets. So the terms of a sum are made to
balance at some row, which puts m of `x - m` among the x values and K of `K + x` at their size; and the
argument of a function such as exp is made to change by a modest amount over the rows. Rows and
frequencies are favoured where they stand out in what is still unexplained.
"""

import numpy as np

from ridgelab.fitting.nonlinear.problem import CurveProblem, degree, values_at
from ridgelab.fitting.nonlinear.waves import WAVES, multiplied_phases, periodogram
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.tree import Call, Expression, Name, Sum, children, names_in
from ridgelab.numerics.dd import Array

Lever = dict[int, float]
"""Multiplying each of these parameters by c to this power multiplies an expression by c."""

_NYQUIST = np.pi / np.sqrt(12)
"""The standard deviation, per row, of a phase that advances half a turn from row to row."""


class Guesser:
    """Draws `count` points, which keep the values in `given` that are not NaN.

    `problem` holds some of `all_rows` rows, and `leftover` is what the best fit so far leaves of each.
    """

    def __init__(
        self,
        problem: CurveProblem,
        all_rows: int,
        leftover: Array,
        given: Array,
        count: int,
        random: np.random.Generator,
    ) -> None:
        self._problem, self._count, self._random = problem, count, random
        self._all_rows, self._leftover = all_rows, leftover
        self._factors = multiplied_phases(problem.expression)
        self._index = {name: i for i, name in enumerate(problem.parameters)}
        self._linear = {name for name, i in self._index.items() if problem.linear[i]}
        self._settled = set(np.flatnonzero(problem.linear | ~np.isnan(given)).tolist())
        drawn = np.column_stack([self._sizes(0.1, 10) * self._signs(0.8) for _ in given])
        self._points = np.where(problem.linear, 1.0, np.where(np.isnan(given), drawn, given))
        # Half the time a row is picked for standing out, since a narrow peak is in few rows.
        self._chances = (1 / len(leftover) + _shares(np.abs(leftover), 2)) / 2

    def points(self) -> Array:
        problem = self._problem
        if lever := self._settle(problem.expression):
            rows = self._rows()
            self._pull(lever, problem.y[rows] / self._at(problem.expression, rows))
        lower, upper = problem.lower, problem.upper
        inside = (lower <= self._points) & (self._points <= upper)
        between = lower + (upper - lower) * self._random.random(self._points.shape)
        mirrored = np.where(self._points < lower, 2 * lower - self._points, 2 * upper - self._points)
        return np.where(inside, self._points, np.where(np.isfinite(between), between, mirrored))

    def _settle(self, node: Expression) -> Lever:
        """Scale the parameters within `node`, and return the lever that is left for its surroundings."""
        if isinstance(node, Name):
            return self._live({self._index[node.name]: 1.0}) if node.name in self._index else {}
        levers = [self._settle(child) for child in children(node)]
        levers = [self._live(lever) for lever in levers]
        match node:
            case Sum(arguments, signs):
                return self._balance(arguments, signs, levers)
            case Call("min" | "max" | "<" | "<=" | ">" | ">=", arguments):
                return self._balance(arguments, (1, *[-1] * (len(arguments) - 1)), levers)
            case Call("*" | "I" | "abs"):
                return next(filter(None, levers), {})
            case Call("/"):
                return levers[0] or _raised(levers[1], -1)
            case Call("sqrt"):
                return _raised(levers[0], 0.5)
            case Call("^", (base, exponent)):
                return self._power(base, exponent, *levers)
            case Call("log" | "ln" | "log2" | "log10" | "log1p", (argument, *_)):
                self._pull(levers[0], 1 / self._at(argument, self._rows()))
            case Call(function, (argument,)) if levers[0]:
                wanted = self._phase_spreads(argument) if function in WAVES else self._spreads(argument)
                self._pull(levers[0], wanted / self._spread(argument))
        return {}

    def _balance(
        self, arguments: tuple[Expression, ...], signs: tuple[int, ...], levers: list[Lever]
    ) -> Lever:
        """Make each term that has a lever about as large as the terms that have none."""
        if not any(levers):
            return {}
        terms = [Sum((argument,), (sign,)) for argument, sign in zip(arguments, signs, strict=True)]
        if any(not self._linear.isdisjoint(names_in(term)) for term in terms):
            for term, lever in zip(terms, levers, strict=True):
                self._pull(lever, self._problem.y.std() * self._sizes(0.1, 3) / self._spread(term))
            return {}
        anchors = [term for term, lever in zip(terms, levers, strict=True) if not lever]
        first = int(np.argmax([self._varies(term) for term in terms]))
        anchor = Sum(tuple(anchors), (1,) * len(anchors)) if anchors else terms[first]
        for term, lever in zip(terms, levers, strict=True):
            if relative := lever if anchors else _relative(lever, levers[first]):
                self._pull(relative, self._ratio(anchor, term))
        joint = {i: power for lever in levers for i, power in lever.items()}
        if anchors or any(joint[i] != power for lever in levers for i, power in lever.items()):
            return {}
        self._settled -= set(joint)
        return joint

    def _ratio(self, anchor: Expression, term: Expression) -> Array:
        """What to multiply `term` by, to equal or cancel `anchor` at a row, between rows, or beyond them."""
        rows, others = self._rows(), self._rows()
        here = self._at(anchor, rows) / self._at(term, rows)
        there = self._at(anchor, others) / self._at(term, others)
        near = here + (there - here) * self._sizes(1e-4, 3) * self._signs(0.5)
        ratio = np.where(self._signs(0.7) > 0, near, here * self._sizes(0.01, 100))
        return ratio * self._signs(0.5)

    def _power(
        self, base: Expression, exponent: Expression, base_lever: Lever, exponent_lever: Lever
    ) -> Lever:
        if not names_in(exponent):
            return _raised(base_lever, float(evaluate(exponent, {})))
        rows = self._rows()
        if base_lever and self._varies(exponent):
            growth = np.exp(self._spreads(exponent) * self._signs(0.5) / self._spread(exponent))
            self._pull(base_lever, growth / self._at(base, rows))
        elif base_lever:
            self._pull(base_lever, 1 / self._at(base, rows))
        if exponent_lever and self._varies(exponent):
            self._pull(exponent_lever, self._spreads(exponent) / self._spread(exponent))
        self._settled.update(exponent_lever)
        return {}

    def _spreads(self, argument: Expression) -> Array:
        """How much the `argument` of a function might change over the rows: more if it is a peak's square."""
        usual = (0.3, 1000) if degree(argument, self._problem.columns) > 1 else (0.05, 30)
        return np.where(self._signs(0.7) > 0, self._sizes(*usual), self._sizes(1e-3, 1e6))

    def _phase_spreads(self, phase: Expression) -> Array:
        """The same for a wave. Most of them are at frequencies that the leftover has."""
        spreads = self._sizes(0.1, _NYQUIST * self._all_rows)
        along = evaluate(phase, values_at(self._points[0], self._problem.parameters, self._problem.columns))
        if not 0 < np.ptp(along) < np.inf:
            return spreads
        cycles, amplitudes = periodogram(along, self._leftover, self._all_rows)
        heard = self._random.choice(cycles, self._count, p=_shares(amplitudes, 4))
        if phase in self._factors:
            # A product of waves is heard at the sum and the difference of their frequencies, and a
            # modulated wave at its own frequency and to either side.
            other = self._random.choice(cycles, self._count, p=_shares(amplitudes, 4))
            mixed = [heard, (heard + other) / 2, np.abs(heard - other) / 2, np.abs(heard - other)]
            heard = np.choose(self._random.choice(4, self._count, p=(0.2, 0.35, 0.35, 0.1)), mixed)
        return np.where(self._signs(0.25) > 0, spreads, 2 * np.pi * heard * (along / np.ptp(along)).std())

    def _pull(self, lever: Lever, factor: Array) -> None:
        """Multiply an expression by `factor`; by its size alone where the lever cannot change the sign."""
        factor = np.where(np.isfinite(factor) & (factor != 0), factor, 1.0)
        for i, power in self._live(lever).items():
            self._points[:, i] *= np.abs(factor) ** power * (np.sign(factor) if abs(power) == 1 else 1)
        self._settled.update(lever)

    def _live(self, lever: Lever) -> Lever:
        return lever if self._settled.isdisjoint(lever) else {}

    def _varies(self, node: Expression) -> bool:
        return any(name not in self._index for name in names_in(node))

    def _at(self, node: Expression, rows: np.ndarray) -> Array:
        """The value for each point at that point's row."""
        columns = {name: values[rows, None] for name, values in self._problem.columns.items()}
        value = evaluate(node, values_at(self._points, self._problem.parameters, columns))
        return np.broadcast_to(value, (self._count, 1))[:, 0]

    def _spread(self, node: Expression) -> Array:
        """For each point, the standard deviation over the rows, or the size of a constant."""
        value = evaluate(node, values_at(self._points, self._problem.parameters, self._problem.columns))
        value = np.atleast_2d(value)
        sizes: Array = value.std(axis=1) if value.shape[1] > 1 else np.abs(value[:, 0])
        return sizes

    def _rows(self) -> np.ndarray:
        return self._random.choice(len(self._chances), self._count, p=self._chances)

    def _sizes(self, least: float, most: float) -> Array:
        return np.exp(self._random.uniform(np.log(least), np.log(most), self._count))

    def _signs(self, positive: float) -> Array:
        return np.where(self._random.random(self._count) < positive, 1.0, -1.0)


def _raised(lever: Lever, exponent: float) -> Lever:
    return {i: power / exponent for i, power in lever.items()} if exponent else {}


def _relative(lever: Lever, other: Lever) -> Lever:
    """The lever of one term over another, which may share parameters, as (s/x)^6 and (s/x)^12 do."""
    return {
        i: 1 / (1 / power - 1 / other[i]) if i in other else power
        for i, power in lever.items()
        if power != other.get(i)
    }


def _shares(sizes: Array, power: int) -> Array:
    """Probabilities in proportion to a power of the `sizes`."""
    weights = (sizes / sizes.max()) ** power if sizes.any() else sizes + 1
    shares: Array = weights / weights.sum()
    return shares
