"""Files and frames as blocks of typed rows."""

from ridgelab.data.description import Description, describe
from ridgelab.data.opening import array_source, open_source
from ridgelab.data.options import ReadOptions
from ridgelab.data.pieces import MemorySource
from ridgelab.data.source import Block, Column, Kind, Origin, Source, Wanted

__all__ = [
    "Block",
    "Column",
    "Description",
    "Kind",
    "MemorySource",
    "Origin",
    "ReadOptions",
    "Source",
    "Wanted",
    "array_source",
    "describe",
    "open_source",
]
