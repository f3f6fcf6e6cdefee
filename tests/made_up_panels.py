"""Made-up panels, and their regression with explicit dummies."""

import numpy as np


def panel(units=12, periods=6, seed=0, share=0.8):
    """Unbalanced, with two to each industry and three cities. Every unit keeps its first two rows."""
    random = np.random.default_rng(seed)
    firm, step = np.divmod(np.arange(units * periods), periods)
    kept = (random.random(len(firm)) < share) | (step < 2)
    firm, step = firm[kept], step[kept]
    own, shared = random.normal(size=units)[firm], random.normal(size=periods)[step]
    x1, x2 = own + random.normal(size=len(firm)), shared + random.normal(size=len(firm))
    return {
        "firm": firm + 1,
        "year": 2000 + step,
        "industry": firm % 2,
        "city": np.array(["Oslo", "Lima", "Pune"])[firm % 3],
        "x1": x1,
        "x2": x2 + x1,
        "w": random.uniform(0.2, 5, len(firm)),
        "f": random.integers(1, 4, len(firm)),
        "y": x1 - 2 * x2 + 3 * own + shared + random.normal(size=len(firm)),
    }


def some(data, rows):
    return {name: cells[rows] for name, cells in data.items()}


def dummies(data, absorb):
    blocks = []
    for factor in absorb:
        labels = [str(row) for row in zip(*(data[name] for name in factor.split(":")), strict=True)]
        blocks.append(np.equal.outer(labels, sorted(set(labels))))
    return np.hstack(blocks).astype(float)


def design(data, absorb, terms=("x1", "x2")):
    return np.column_stack([*(data[name] for name in terms), dummies(data, absorb)])


def regression(data, absorb, weights=None, counts=None):
    """The slopes, their errors, the residual degrees of freedom, the fitted values and the leverages."""
    x, y = design(data, absorb), data["y"]
    counts = np.ones(len(y)) if counts is None else data[counts]
    roots = np.sqrt(counts * (1 if weights is None else data[weights]))
    inverse = np.linalg.pinv(x * roots[:, None], rcond=1e-10)
    fitted = x @ (coefficients := inverse @ (y * roots))
    df = counts.sum() - np.linalg.matrix_rank(x)
    errors = np.sqrt(((roots * (y - fitted)) ** 2).sum() / df * (inverse[:2] ** 2).sum(axis=1))
    return coefficients[:2], errors, df, fitted, np.einsum("ij,ji->i", x * roots[:, None], inverse)
