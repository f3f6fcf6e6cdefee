"""Which rows deserve a look, and which are kept where there are too many to list."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ridgelab.findings import Finding
from ridgelab.findings.residuals import InfluentialRows, LeverageOne, OutlyingRows
from ridgelab.fitting.diagnostics.influence import Hat, Influence, RowMeasures
from ridgelab.model.cases import MAX_NAMED
from ridgelab.model.problem.assignment import row_numbers
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.distributions import t_critical

INFLUENTIAL = 0.5
"""The Cook's distance above which a row is named. The common 4/n names 5% of any clean sample."""

OUTLIER_LEVEL = 0.05
"""The chance that any row of a clean sample is called an outlier, by Bonferroni's bound."""

SAMPLE_SIZE = 2_000
_PLOTTED_EXTREMES = 10

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""2⁶⁴ over the golden ratio."""


@dataclass(frozen=True)
class Cutoffs:
    cooks_distance: float
    studentized_external: float
    """A row is an outlier if the size of its externally studentized residual is above this."""

    @staticmethod
    def of(hat: Hat) -> "Cutoffs":
        n, testable = hat.estimate.spectrum.scaling.count, hat.df > 1 and not hat.shrunken
        return Cutoffs(INFLUENTIAL, t_critical(1 - OUTLIER_LEVEL / n, hat.df - 1) if testable else np.nan)

    def flags(self, rows: RowMeasures) -> Mask:
        """Which rows are influential, which are outliers, and which have leverage 1."""
        outlying = np.abs(rows.studentized_external) > self.studentized_external
        return np.array([rows.cooks_distance > self.cooks_distance, outlying, rows.leverage == 1])


def row_findings(rows: RowMeasures, thresholds: Cutoffs, counts: NDArray[np.int64]) -> list[Finding]:
    """`counts` has the number of each flag in all the data, of which `rows` may be the shortlist."""
    influential, outlying, alone = thresholds.flags(rows)
    findings: list[Finding] = []
    for kind, flagged, values, count, threshold in (
        (InfluentialRows, influential, rows.cooks_distance, counts[0], thresholds.cooks_distance),
        (OutlyingRows, outlying, rows.studentized_external, counts[1], thresholds.studentized_external),
    ):
        if count:
            worst = _largest(np.abs(values), MAX_NAMED)
            worst = worst[flagged[worst]]
            named, sizes = rows.row[worst].tolist(), values[worst].tolist()
            findings.append(kind(count=int(count), rows=named, values=sizes, threshold=threshold))
    if counts[2]:
        findings.append(LeverageOne(count=int(counts[2]), rows=rows.row[alone][:MAX_NAMED].tolist()))
    return findings


def _sampled(rows: RowMeasures) -> Mask:
    """A sample spread evenly by Fibonacci hashing. It depends on the row numbers, and not on the blocks."""
    keys = rows.row.astype(np.uint64) * _GOLDEN
    sampled: Mask = keys <= np.partition(keys, last := min(SAMPLE_SIZE, len(keys)) - 1)[last]
    return sampled


def candidates(rows: Influence, thresholds: Cutoffs, rows_used: int) -> NDArray[np.intp]:
    """The positions of those rows of a block that may be flagged, or come to be on the shortlist."""
    share = min(2 * SAMPLE_SIZE / rows_used, 1 - 1e-9)
    kept = row_numbers(rows.rows).astype(np.uint64) * _GOLDEN < np.uint64(share * 2.0**64)
    residuals, df, limit = np.abs(rows.standardized), rows.hat.df, thresholds.studentized_external
    if not rows.hat.shrunken:
        residuals = np.fmax(residuals, residuals / np.sqrt(rows.one_minus_h))
    for sizes in (rows.cooks_distance, residuals, rows.leverage):
        kept[_largest(sizes, MAX_NAMED)] = True
    # The externally studentized residual passes its threshold where the internal one passes this.
    least = limit * np.sqrt(df / (df - 1 + limit**2))
    kept |= (rows.cooks_distance > INFLUENTIAL) | (residuals > 0.999 * least) | (rows.leverage == 1)
    return np.flatnonzero(kept)


def shortlist(rows: RowMeasures) -> RowMeasures:
    """The sample, and the rows with the largest Cook's distances, residuals and leverages."""
    kept = _sampled(rows)
    for sizes in (rows.cooks_distance, _residual_sizes(rows), rows.leverage):
        kept[_largest(sizes, MAX_NAMED)] = True
    return rows[kept]


def for_plotting(rows: RowMeasures, n: float) -> RowMeasures:
    """The largest residuals, which stand for themselves, and the sample, which stands for the rest of `n`."""
    extreme = np.zeros(len(rows), dtype=bool)
    extreme[_largest(_residual_sizes(rows), _PLOTTED_EXTREMES)] = True
    others = _sampled(rows) & ~extreme
    stretch = (n - rows.count[extreme].sum()) / rows.count[others].sum()
    return replace(rows, count=np.where(extreme, 1, stretch) * rows.count)[extreme | others]


def _residual_sizes(rows: RowMeasures) -> Array:
    return np.fmax(np.abs(rows.studentized_internal), np.abs(rows.standardized))


def _largest(sizes: Array, count: int) -> NDArray[np.intp]:
    """The positions of the largest `count`, largest first. Ties go to the earlier, and NaN comes last."""
    keys = np.where(np.isnan(sizes), np.inf, -sizes)
    within = np.flatnonzero(keys <= np.partition(keys, last := min(count, len(keys)) - 1)[last])
    return within[np.argsort(keys[within], kind="stable")[:count]]
