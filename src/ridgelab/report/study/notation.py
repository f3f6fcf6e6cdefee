"""What the chapter calls things: a variable by its name in the prose, and by a short symbol in equations."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count

from ridgelab.common.errors import Option, OptionError
from ridgelab.common.i18n import N_, _
from ridgelab.data.cells import folded
from ridgelab.fitting.fit import Fit
from ridgelab.model.formula import INTERCEPT, Design
from ridgelab.model.formula.calculations import with_names
from ridgelab.model.formula.design import Feature, Part, expression_of
from ridgelab.model.formula.factors import Level
from ridgelab.model.formula.functions import inverse_of
from ridgelab.model.formula.lowering import Centre, with_constants
from ridgelab.model.formula.tree import (
    Call,
    Expression,
    Name,
    Number,
    to_text,
)
from ridgelab.report.calculations import titles_of
from ridgelab.report.document import Math
from ridgelab.report.expressions import symbol, term_math, term_text
from ridgelab.report.inline import Typeset
from ridgelab.report.look import current_look
from ridgelab.report.phrases import Names, bracketed, without_units
from ridgelab.study.study import Study

MAX_ROWS = 20
"""A table of the chapter lists this many variables or terms on the page. Excel and CSV hold them all."""

MAX_IN_EQUATION = 12
"""With more terms than this, the chapter has no equation, and compares fits by the largest terms alone."""

_LONGEST_TITLE = 40
"""A longer label, such as a whole question, stands only in the table of the variables."""

_SHORT = re.compile(r"[A-Za-zα-ωΑ-Ω][A-Za-z0-9]{0,7}")
_YEAR = re.compile("(18|19|20)[0-9][0-9]")
_LIKE_A_SYMBOL = re.compile(r"[A-Za-zα-ω][0-9]*")

_CENTRED = {"center": N_("{term}, centred"), "scale": N_("{term}, standardized")}


@dataclass(frozen=True)
class _Called(Names):
    """Names for the sentences of findings."""

    call: Callable[[str], str] = str

    def drawn(self, term: str) -> str:
        return str(self.call(term))


class Notation:
    """With `assign`, variables whose names are too long for an equation get symbols: Y, X1 and D1.

    Without it, a variable goes by its title unless the user has given it a symbol.
    """

    def __init__(self, study: Study, *, assign: bool = True) -> None:
        model = study.model
        self._design = design = model.design
        self._is_series = model.structure.kind == "series"
        self._features = {feature.name: feature for feature in design.features}
        left = design.named(design.left)
        self._original = inner = (inverse_of(left) or (left,))[0]
        self.response_column = inner.name if isinstance(inner, Name) else None
        columns = list(dict.fromkeys([*design.response_variables, *study.described.variables]))
        known = {column.name: column.label for column in model.source.columns} if model.source else {}
        self._labels = {name: known.get(name) or name for name in (*columns, *design.definitions)}
        titles = {
            name: name if len(label) > _LONGEST_TITLE else label for name, label in self._labels.items()
        }
        worded = titles_of(design.calculations)
        self._split = without_units(titles) | {name: (title, "") for name, title in worded.items()}
        self._labels |= worded
        given = _matched(current_look().symbols, self._labels, design)
        defined = [
            name for name in columns if name == self.response_column or name in study.described.variables
        ]
        assigned = _assigned(defined, given, self.response_column, design) if assign else {}
        self.defined = {**assigned, **given}
        """The symbols that stand for other names."""
        in_logs = any(row.logarithm for row in study.described.variables.values()) or inner != left
        if assign:
            own = {name: name for name in columns if in_logs and _SHORT.fullmatch(name)}
        else:
            own = {name: title for name, (title, _unit) in self._split.items() if in_logs or title != name}
        self.symbols = {**worded, **own, **self.defined}
        indexed = {name: name for name in columns if assign and _LIKE_A_SYMBOL.fullmatch(name)}
        self.in_equations = {**indexed, **self.symbols}
        self.variables: Names = _Called(call=self.title)
        self.terms: Names = _Called(call=self._spoken)

    def title(self, name: str) -> str:
        """A variable in a sentence: its label or name, without the unit."""
        title = self._split.get(name, (name,))[0]
        return Typeset(symbol(name)) if self.symbols.get(name) == title == name else title

    def definition(self, name: str) -> str:
        """A variable in full: any label, with the name that commands use."""
        label = self._labels.get(name, name)
        if label == name:
            return self.title(name)
        return _("{label} ({name})", label=label if self.title(name) == name else self.title(name), name=name)

    def unit(self, name: str) -> str:
        return self._split.get(name, ("", ""))[1]

    def with_unit(self, name: str) -> str:
        """A variable on an axis."""
        return self._labels[name] if self.unit(name) else self.title(name)

    def symbol(self, name: str) -> Typeset | None:
        return Typeset(symbol(self.defined[name])) if name in self.defined else None

    def variable_cell(self, name: str) -> str:
        if name not in self.defined:
            return self.title(name)
        return bracketed(self.title(name), self.symbol(name))

    def math(self, term: str) -> Math:
        """A column of the design, or the response, in an equation."""
        if (feature := self._features.get(term)) is None:
            return term_math(self._written(self._design.left), self.in_equations)
        return term_math(self._in_variables(feature), self.in_equations)

    def as_written(self, fit: Fit) -> Fit:
        """For its equations, which then show the terms as `math` does."""
        features = tuple(map(self._in_variables, fit.design.features))
        return replace(
            fit, design=replace(fit.design, left=self._written(fit.design.left), features=features)
        )

    def _written(self, expression: Expression) -> Expression:
        """With each calculation under its name, and each centre as the number that is taken away."""
        design = self._design
        if (
            isinstance(expression, Name)
            or to_text(expression, backticks=False) in self.defined.keys() - self._labels
        ):
            return expression
        centres = {inner: _rounded(centre) for inner, centre in design.centres.items()}
        written = with_names(expression, design.calculations)
        known = {with_names(inner, design.calculations): centre for inner, centre in centres.items()}
        return with_constants(written, known, design.limits)

    def _in_variables(self, feature: Feature) -> Feature:
        return feature._replace(parts=tuple(map(self._part, feature.parts)))

    def _part(self, part: Part) -> Part:
        if not isinstance(part, Level):
            return self._written(part)
        return Level(replace(part.factor, expression=self._design.named(part)), part.level)

    def _uncentred(self, term: str) -> tuple[Feature, str]:
        """Where all its numbers are centred alike: the term without that, and the template that says it."""
        feature = self._features[term]
        parts, functions = zip(*map(_without_centring, feature.parts), strict=True)
        how = {
            function for part, function in zip(parts, functions, strict=True) if not isinstance(part, Level)
        }
        if len(how) == 1 and (template := _CENTRED.get(how.pop())) and term not in self.symbols:
            return self._in_variables(feature._replace(parts=parts)), template
        return self._in_variables(feature), ""

    def term(self, term: str, *, centring: bool = True) -> str:
        """A column of the design, the response or a whole factor, in symbols. It says any `centring`."""
        if term == INTERCEPT:
            return _("(Constant)")
        if term == self._design.response:
            return term_text(self._written(self._design.left), self.symbols)
        if term in self._features:
            feature, centred = self._uncentred(term)
            text = term_text(feature, self.symbols)
            return _(centred, term=text) if centred and centring else text
        if term not in self._design.groups:
            return self.title(term)
        return " × ".join(map(self._whole, self._design.features[self._design.groups[term][0]].parts))

    def _whole(self, part: Expression | Level) -> str:
        """A part of a product, where a level stands for its factor."""
        expression = part.factor.expression if isinstance(part, Level) else part
        return self.quantity(expression)[0]

    def _spoken(self, term: str) -> str:
        """In a sentence or a figure, where a level cannot be a subscript."""
        match self._in_variables(self._features[term]).parts if term in self._features else ():
            case (Level(factor, level),) if isinstance(factor.expression, Name):
                return _("{factor} “{level}”", factor=self.title(factor.expression.name), level=level)
        # Centring is told in tables. A sentence needs it only to tell center(x) from an x beside it.
        has_twin = term.removeprefix("center(").removesuffix(")") in self._features
        return self.term(term, centring=has_twin or "scale(" in term)

    def term_cell(self, term: str, *, centring: bool = True) -> str:
        """At the head of a row, where there is room for a variable's name or a level's."""
        feature, centred = self._uncentred(term) if term in self._features else (None, "")
        match feature.parts if feature else ():
            case (Name(name),):
                text = self.variable_cell(name)
            case (Call(_function, (Name(name),)) as call,) if name in self.defined and not self._is_series:
                text = bracketed(term_text(call, {name: self.title(name)}), self.term(term, centring=False))
            case (Name(name), Name(other)):
                text = f"{self.title(name)} × {self.title(other)}"
            case (Level(factor, level),) if isinstance(factor.expression, Name):
                return _("{factor}: {level}", factor=self.title(factor.expression.name), level=level)
            case _:
                return self.term(term, centring=centring)
        return _(centred, term=text) if centred and centring else text

    def quantity(self, expression: Expression) -> tuple[str, str]:
        """The response, or what it is a logarithm of, in a sentence; and its unit."""
        bare, function = _without_centring(expression)
        if isinstance(written := self._written(expression_of(bare)), Name):
            text, unit = self.title(written.name), self.unit(written.name)
        else:
            text, unit = str(term_text(written, self.symbols)), ""
        return _(_CENTRED[function], term=text) if function else text, "" if function == "scale" else unit

    @property
    def response(self) -> str:
        """In its original units."""
        return self.quantity(self._original)[0]

    @property
    def response_axis(self) -> str:
        return self.with_unit(self.response_column) if self.response_column else self.response

    @property
    def modelled(self) -> str:
        """The response as the formula has it."""
        return self.quantity(self._design.left)[0]


def _without_centring(part: Part) -> tuple[Part, str]:
    """x for center(x), and x^2 for center(x)^2, with the function that was taken off."""
    match part:
        case Call("I", (inner,)) if (found := _without_centring(inner))[1]:
            return found
        case Call("center" | "scale" as function, (inner,)):
            return inner, function
        case Call("^", (Call("center" | "scale" as function, (inner,)), Number() as power)):
            return Call("^", (inner, power)), function
    return part, ""


def _rounded(centre: Centre) -> Centre:
    """To the fourth digit of the standard deviation."""
    decimals = 3 - math.floor(math.log10(centre.deviation or 1))
    return Centre(round(centre.mean, decimals), round(centre.deviation, decimals))


def is_year(label: str) -> bool:
    return _YEAR.fullmatch(label) is not None


def row_name(number: int, label: str | None) -> str:
    """A row in a sentence: by its year or name if it has one."""
    if label is None:
        return _("observation {number}", number=number)
    unit, _space, time = label.rpartition(" ")
    if not is_year(time):
        return label
    return _("{unit} in {year}", unit=unit, year=time) if unit else _("the year {year}", year=time)


def _matched(given: Mapping[str, str], labels: Mapping[str, str], design: Design) -> dict[str, str]:
    """The user's symbols by the names that they are for, which may be typed as freely as in a formula."""
    if not given:
        return {}
    names = [*design.names, to_text(design.left, backticks=False), *labels]
    known = {folded(title): name for name, (title, _unit) in without_units(labels).items()}
    known |= {folded(label): name for name, label in labels.items()} | {folded(name): name for name in names}
    matched = {}
    for typed, text in given.items():
        if (name := typed if typed in names else known.get(folded(typed))) is None:
            raise OptionError(
                "unknown_symbol",
                N_("{option} names '{name}', which is not in the model. Its variables are: {variables}."),
                option=Option("symbols"),
                name=typed,
                variables=list(labels),
            )
        matched[name] = text.strip()
    return matched


def _assigned(
    names: list[str], given: Mapping[str, str], response: str | None, design: Design
) -> dict[str, str]:
    """None where the names are all short, or are too many for one table to define."""
    left = [name for name in names if name not in given]
    taken = {text.casefold() for text in given.values()}
    if len(names) > MAX_ROWS + 1 or all(
        _SHORT.fullmatch(name) and name.casefold() not in taken for name in left
    ):
        return {}
    left = [name for name in left if not _LIKE_A_SYMBOL.fullmatch(name) or name.casefold() in taken]
    taken |= {name.casefold() for name in names}

    def free(letter: str) -> Iterator[str]:
        numbered = (f"{letter}{index or ''}" for index in count(letter != "Y"))
        return (text for text in numbered if text.casefold() not in taken)

    if sum(name != response for name in names) == 1 and "x" not in taken and not design.factors:
        return {name: next(free("Y")) if name == response else "X" for name in left}
    letters, factors = {letter: free(letter) for letter in "YXD"}, {factor.name for factor in design.factors}
    return {
        name: next(letters["Y" if name == response else "D" if name in factors else "X"]) for name in left
    }
