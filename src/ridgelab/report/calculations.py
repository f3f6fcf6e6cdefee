"""A calculation in words: a title for one that has no name, and the definition of one that has."""

from collections.abc import Mapping, Sequence

from ridgelab.common.i18n import N_, _
from ridgelab.common.units import split_unit
from ridgelab.model.formula.items import items_of, unreversed
from ridgelab.model.formula.tree import (
    Call,
    Expression,
    Name,
    Number,
    Sum,
    calls_in,
    in_spans,
    names_in,
    to_text,
    walk,
)
from ridgelab.report.expressions import term_text
from ridgelab.report.numbers import in_percent
from ridgelab.report.phrases import listed
from ridgelab.study.variables import is_indicator

_RECODED = {"winsor": N_("winsorized {variable}"), "reverse": N_("reversed {variable}")}


def _spanned(names: Sequence[str]) -> str:
    """A list of items, with those that are numbered in a row as A1–A5."""
    runs = (names_in(run) for run in in_spans([Name(name) for name in names]))
    return listed([_("{first}–{last}", first=run[0], last=run[1]) if run[1:] else run[0] for run in runs])


def titles_of(calculations: Mapping[Expression, str]) -> dict[str, str]:
    """A title for each calculation that the user has not named. A condition speaks for itself."""
    titles = {name: _title_of(each) for each, name in calculations.items() if not is_indicator(each)}
    alike = {name: [other for other in titles if titles[other] == title] for name, title in titles.items()}
    return {
        name: f"{title} {alike[name].index(name) + 1}" if len(alike[name]) > 1 else title
        for name, title in titles.items()
    }


def _title_of(calculation: Expression) -> str:
    names = [split_unit(name)[0] for name in names_in(calculation)]
    divisors = [names_in(call.arguments[1]) for call in calls_in(calculation, "/")]
    match calculation:
        case Call("winsor" | "reverse" as function, (inner, *_rest)):
            bare = _title_of(inner) if names[1:] else str(term_text(inner, {names_in(inner)[0]: names[0]}))
            return _(_RECODED[function], variable=bare)
        case Sum((Name(), Name()), (1, -1)):
            return _("{first}–{second} difference", first=names[0], second=names[1])
        case Call("*", (Name(), Name())):
            return _("{first}–{second} product", first=names[0], second=names[1])
        case Call("sum"):
            return _("{items} total", items=_spanned(names))
        case Sum(arguments, signs) if min(signs) > 0 and all(isinstance(x, Name) for x in arguments):
            return _("{items} total", items=_spanned(names))
        case Call("mean"):
            return _("{items} mean", items=_spanned(names))
        case Call("/", (Sum() as total, Number(size))) if len(items_of(total)) == size:
            return _("{items} mean", items=_spanned(names))
    has_sum = any(isinstance(node, Sum) for node in walk(calculation))
    if len(names) == 2 and names_in(calculation)[1:] in divisors and not has_sum:
        return _("{first}-to-{second} ratio", first=names[0], second=names[1])
    return _("{items} composite", items=_spanned(names))


def in_words(expression: Expression) -> str | None:
    """A scale or a winsorized value as a paper says it. None for anything else."""
    match expression:
        case Call("winsor", (inner, Number(share))):
            return _(
                "{value}, winsorized at {share}% in each tail",
                value=in_words(inner) or to_text(inner, backticks=False),
                share=in_percent(share),
            )
        case Call("mean" | "sum" as function, (Number(fewest), *items)) if all(
            isinstance(unreversed(item), Name) for item in items
        ):
            names = [names_in(item)[0] for item in items]
            values = {"items": _spanned(names), "count": len(items)}
            text = (
                _("Mean of {count} items: {items}", **values)
                if function == "mean"
                else _("Sum of {count} items: {items}", **values)
            )
            if turned := [names_in(item)[0] for item in items if not isinstance(item, Name)]:
                text = _("{definition}; reverse-scored: {items}", definition=text, items=listed(turned))
            if fewest < len(items):
                text = _("{definition}; at least {count} answered", definition=text, count=int(fewest))
            return text
    return None
