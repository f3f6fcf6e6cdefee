"""The items of a mean or a sum: from `A1 to A5` to the columns that it stands for."""

import re
from collections import Counter

from ridgelab.common.errors import FormulaError
from ridgelab.common.i18n import N_
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.tree import (
    NUMBERED,
    Call,
    Expression,
    Name,
    Sum,
    children,
    names_in,
    rebuilt,
    to_text,
)

_JOINED = re.compile("(.+?)(?:至|到|から)(.+?)(?:まで)?")
"""Chinese and Japanese put no blanks around their word for `to`."""


def with_items_listed(root: Expression, columns: Columns) -> Expression:
    """`root` with every item of its means and sums written out."""

    def listed(node: Expression) -> Expression:
        if not (isinstance(node, Call) and node.function in ("mean", "sum")):
            return node
        fewest, *typed = node.arguments
        if any(isinstance(each, Call) and each.function == "=" for each in typed):
            template = N_(
                "After their items, mean() and sum() take only the fewest that will do, as in min=4."
            )
            raise FormulaError("bad_items", template)
        items = [item for each in typed for item in _items(each, columns)]
        uses = Counter(
            columns.resolve(bare.name) for bare in map(unreversed, items) if isinstance(bare, Name)
        )
        if twice := [to_text(item, backticks=False) for item, count in uses.items() if count > 1]:
            template = N_("{expression} counts {item} twice. List each item once.")
            raise FormulaError(
                "bad_items", template, expression=to_text(node, backticks=False), item=twice[0]
            )
        return Call(node.function, (fewest, *items))

    return rebuilt(root, listed)


def unreversed(item: Expression) -> Expression:
    return item.arguments[0] if isinstance(item, Call) and item.function == "reverse" else item


def items_of(node: Expression) -> tuple[Expression, ...]:
    """Those of a scale, or of a function of one. In plain arithmetic, only A1 + A2 + A3 and the like pass."""
    match node:
        case Call("mean" | "sum", (_, *items)):
            return tuple(items)
        case Sum(arguments, signs) if min(signs) > 0 and len(arguments) > 2:
            found = [len(names := names_in(each)) == 1 and NUMBERED.fullmatch(names[0]) for each in arguments]
            stems = {each.group(1, 3) if each else None for each in found}
            return arguments if len(stems) == 1 and all(found) else ()
    varying = [child for child in children(node) if names_in(child)]
    return items_of(varying[0]) if len(varying) == 1 else ()


def _items(typed: Expression, columns: Columns) -> list[Expression]:
    match typed:
        case Call("to" | ":", (Name(first), Name(last))):
            return list(map(Name, _between(first, last, columns)))
        case Name(name) if not columns.matches(name) and (ends := _JOINED.fullmatch(name)):
            if columns.matches(ends[1]):
                return list(map(Name, _between(ends[1], ends[2], columns)))
        case Call("reverse", (inner, *limits)):
            return [Call("reverse", (item, *limits)) for item in _items(inner, columns)]
    return [typed]


def _between(first: str, last: str, columns: Columns) -> list[str]:
    """By their numbers if the ends differ in nothing else, and otherwise by the table's order, as in SPSS."""
    names, ends = list(columns.exact), (columns.find(first).name, columns.find(last).name)
    in_order = names[names.index(ends[0]) : names.index(ends[1]) + 1]
    low, high = map(NUMBERED.fullmatch, ends)
    if low and high and low.group(1, 3) == high.group(1, 3):
        numbers = range(int(low[2]), int(high[2]) + 1)
        alike = (
            found
            for found in map(NUMBERED.fullmatch, names)
            if found and found.group(1, 3) == low.group(1, 3)
        )
        numbered = sorted((int(found[2]), found[0]) for found in alike if int(found[2]) in numbers)
        items = [name for _, name in numbered]
        if len(items) == len(dict(numbered)) == len(numbers) > 0 or (items and set(items) == set(in_order)):
            return items
    elif in_order:
        return in_order
    raise FormulaError(
        "bad_items",
        N_(
            "It is not clear which columns '{first} to {last}' stands for. Put the earlier one first, or "
            "list the items one by one."
        ),
        first=first,
        last=last,
    )
