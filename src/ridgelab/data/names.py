"""Give each column one name, from a header of any number of rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import Cell, loose, spell

INDEX_NAME = re.compile(r"Unnamed: \d+(\.\d+)?|\.\.\.1|rownames|__index_level_\d+__|__null_dask_index__")
"""What pandas, R and Arrow call a column of row labels that came without a name."""
EVERY_COLUMN = "."
"""The formula of one who only looks at a table, and so can do with any of its rows of names."""


def name_in(cell: Cell) -> str:
    return " ".join(spell(cell).split())


def mentioned(cells: Sequence[Cell], formula: str) -> set[int]:
    """Which of `cells` the formula names, in any letter case, width and spacing. A number needs backticks."""
    text, packed, found = unicodedata.normalize("NFKC", formula).casefold(), loose(formula), set()
    for index, cell in enumerate(cells if formula else ()):
        if (name := loose(spell(cell))) in packed and re.search(r"\w", name):
            start = r"(?<![\w.])" if re.search(r"[^\d.]", name) else "`"
            if re.search(start + r"\s*".join(map(re.escape, name)) + r"(?![\w.])", text):
                found.add(index)
    return found


def joined(names: list[str], above: Sequence[Sequence[Cell]], below: Sequence[Sequence[Cell]]) -> list[str]:
    """`names`, where those that repeat take on what stands below them, and if need be what stands above."""
    tiers = [[*map(name_in, cells), *[""] * len(names)][: len(names)] for cells in [*above, names, *below]]
    for upper, lower in zip(tiers[-2::-1], tiers[:0:-1], strict=True):
        for index in range(1, len(names)):  # A heading is written once, over the first of its columns.
            if not upper[index] and lower[index] and lower[index - 1]:
                upper[index] = upper[index - 1]
    names = tiers[len(above)]
    for depth in [*range(len(above) + 1, len(tiers)), *reversed(range(len(above)))]:
        tier = tiers[depth]
        kinds = Counter(name for name, _ in set(zip(names, tier, strict=True)))
        names = [
            (f"{name} {cell}" if depth > len(above) else f"{cell} {name}").strip()
            if kinds[name] > 1 or not name
            else name
            for name, cell in zip(names, tier, strict=True)
        ]
    return names


def distinct(names: Sequence[str], formula: str = "") -> list[str]:
    """`names`, with v and its position for a blank one, and a repeated one numbered: flag_1, flag_2."""
    uses, seen, final = Counter(names), Counter[str](), []
    for position, name in enumerate(names, 1):
        if not name or uses[name] > 1:
            seen[name] += 1
            name = f"{name}_{seen[name]}" if name else f"v{position}"
            while name in uses:
                name += "_"
        final.append(name)
    for index in sorted(mentioned([name if uses[name] > 1 else "" for name in names], formula))[:1]:
        places = [place for place, name in enumerate(names) if name == names[index]]
        raise DataError(
            "duplicate_names",
            N_("The name '{name}' is given to columns {positions}. Say which is meant: {choices}."),
            name=names[index],
            positions=[place + 1 for place in places],
            choices=[final[place] for place in places],
        )
    return final
