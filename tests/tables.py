"""Write small tables, and read them back as plain lists."""

import pytest

from ridgelab.common.errors import RidgelabError
from ridgelab.data import open_source


def written(folder, content, name="table.csv", encoding="utf-8"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def contents(data, wanted=None, **options):
    """Each column as a list, with None for missing."""
    source = open_source(data, **options)
    wanted = wanted or {column.name: column.kind for column in source.columns}
    table = {name: [] for name in wanted}
    for block in source.blocks(wanted):
        for name in wanted:
            table[name] += [None if value != value else value for value in block.values[name].tolist()]
    return table


def refusal(data, wanted=None, **options):
    with pytest.raises(RidgelabError) as caught:
        contents(data, wanted, **options)
    assert caught.value.message()
    return caught.value


def noticed(source):
    return {finding.code: finding.details for finding in source.findings}
