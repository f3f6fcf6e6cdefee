"""Rows that a test must hold all at once. Many of them are held in temporary files, which have no name."""

import math
import os
import tempfile
from collections.abc import Sequence

import numpy as np

from ridgelab.numerics.dd import Array

MAX_HELD_CELLS = 2**24
"""A test holds no matrix of more values than this in memory, but in a temporary file."""


def room_for(shape: tuple[int, ...]) -> Array:
    if math.prod(shape) <= MAX_HELD_CELLS:
        return np.empty(shape)
    with tempfile.TemporaryFile() as file:
        if hasattr(os, "posix_fallocate"):  # A full disk then raises an error, and not a signal later.
            os.posix_fallocate(file.fileno(), 0, 8 * math.prod(shape))
        return np.memmap(file, np.float64, "w+", shape=shape)


def stacked(parts: Sequence[Array]) -> Array:
    """The rows of these matrices, with each column kept together."""
    shape = parts[0].shape[1], sum(map(len, parts))
    return np.concatenate(parts, out=room_for(shape).T)


def held_together(earlier: list[Array], later: list[Array]) -> list[Array]:
    """Merges runs of rows, and moves the latest to a file whenever they have grown too many."""
    parts, filed = earlier + later, len(earlier) + len(later)
    while filed and not isinstance(parts[filed - 1], np.memmap):
        filed -= 1
    if sum(part.size for part in parts[filed:]) <= MAX_HELD_CELLS:
        return parts
    return [*parts[:filed], stacked(parts[filed:])]
