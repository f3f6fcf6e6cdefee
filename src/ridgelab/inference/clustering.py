"""Which cluster each row is in, and the clusters' sums of the scores of least squares."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ridgelab.common.errors import DataError, Option
from ridgelab.common.i18n import N_
from ridgelab.data import Source
from ridgelab.inference.basis import Basis
from ridgelab.inference.unnamed_groups import FEWEST_CLUSTERS
from ridgelab.model import Model
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.factors import MISSING, grouped
from ridgelab.model.formula.lags import all_cells
from ridgelab.model.keys import stated_column
from ridgelab.model.problem.assignment import row_numbers
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distinct import agreed, label_of_each
from ridgelab.numerics.rows import Codes, Rows


@dataclass(frozen=True, eq=False)
class Clusters:
    column: str
    count: int
    """No code is as large. Some below it may have no row."""
    codes_of: Callable[[Rows], Codes]


def clusters_of(model: Model) -> Clusters | None:
    """Those that `cluster` names, or else the groups. Rows that are only guessed to be independent are
    clustered by the first absorbed factor that has levels enough, as by Stata's xtreg with vce(robust)."""
    return model.whole.remembered(Clusters, lambda: _clusters(model.whole))


def _clusters(model: Model) -> Clusters | None:
    name, structure, places = model.spec.cluster, model.structure, model.places
    if name is None and structure.kind == "independent" and not structure.stated:
        name = next((each.name for each in model.levels if len(each) >= FEWEST_CLUSTERS), None)
    elif name is not None and name not in model.absorbed:
        name = stated_column(Columns(_table(model)), "cluster", name).name
    if (name := name or structure.group) is None:
        return None
    if name in model.absorbed:
        index = model.absorbed.index(name)
        return Clusters(name, len(model.levels[index]), lambda rows: levels_of(rows)[index])
    if name == structure.group and places is not None and places.groups is not None:
        numbers, codes = places.numbers, places.groups
    else:
        numbers, cells = all_cells(table := _table(model), {name: Columns(table).find(name).kind})
        codes = grouped(cells[name])[0]

    def codes_of(rows: Rows) -> Codes:
        own = codes[np.searchsorted(numbers, row_numbers(rows))]
        if (blank := own == MISSING).any():
            raise DataError(
                "cluster_missing",
                N_(
                    "Row {row} has no cluster, as '{column}' is empty there. Fill it in, or leave such "
                    "rows out with {option}."
                ),
                column=name,
                row=int(row_numbers(rows)[blank.argmax()]),
                option=Option("where"),
            )
        return own

    return Clusters(name, int(codes.max()) + 1, codes_of)


def _table(model: Model) -> Source:
    source = model.source or model.vary(formula=model.formula).source  # Arrays become a table.
    assert source is not None
    return source


def levels_of(rows: Rows) -> list[Codes]:
    """Of each absorbed factor."""
    return [] if rows.levels is None else list(rows.levels.T)


def cluster_scores(
    model: Model, clusters: Clusters, pick: Callable[[Rows], list[Rows]] | None
) -> tuple[Array, list[bool], list[Rows]]:
    """Each cluster's Σ w·e·u in the basis, and whether each absorbed factor is nested in the clusters.

    No row is held but those that `pick` takes from each block, which are returned too.
    """
    basis, sizes = Basis.of(model), model.effects.sizes if model.effects else ()
    others = {index: sizes[index] for index, name in enumerate(model.absorbed) if name != clusters.column}

    def of(blocks: Iterator[Rows]) -> tuple[Array, list[Array | None], list[Rows]]:
        picked: list[Rows] = []
        sums = np.zeros((len(model.names) + 2, clusters.count))  # The last counts the runs of rows.
        nested: list[Array | None] = [np.full(size, np.nan) for size in others.values()]
        for rows in blocks:
            picked += pick(rows) if pick else []
            codes, (scores, errors) = clusters.codes_of(rows), basis.centred(rows)
            scores *= (errors * rows.case_weights_or_ones)[:, None]
            firsts = np.flatnonzero(np.diff(codes, prepend=-1))  # A cluster's rows mostly stand together.
            for total, column in zip(sums, (*np.add.reduceat(scores.T, firsts, axis=1), 1.0), strict=True):
                np.add.at(total, codes[firsts], column)
            nested = agreed(
                nested, [label_of_each(levels_of(rows)[at], codes, n) for at, n in others.items()]
            )
        return sums, nested, picked

    sums, nested, picked = model.reduce_parts(of, lambda a, b: (a[0] + b[0], agreed(a[1], b[1]), a[2] + b[2]))
    crossing = {index for index, own in zip(others, nested, strict=True) if own is None}
    scores = sums[:-1, sums[-1] > 0].T @ (basis.from_centred / basis.spectrum.scaling.response_length)
    return scores, [index not in crossing for index in range(len(sizes))], picked
