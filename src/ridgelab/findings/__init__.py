"""A finding is something worth knowing about a result: a typed record that carries its own template.

Each module of this package holds the findings of one area. `report.wording` puts them into a language.
"""

import dataclasses
import pkgutil
import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform

from ridgelab.findings.phrases import Sentences, Styling

_kinds: dict[str, type["Finding"]] = {}


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Finding:
    """A subclass declares its fields as a dataclass does. `ConstantTerm` has the code "constant_term".

    It has a `template`, whose places are its attributes, or else a docstring and its own `sentences`. One
    declared with `abstract=True` only holds what others share.
    """

    __dataclass_fields__: ClassVar[dict[str, "dataclasses.Field[Any]"]]
    code: ClassVar[str]
    template: ClassVar[str] = ""
    quoting: ClassVar[tuple[str, ...]] = ("label", "text")
    """The fields that, where a finding has them, give a row's name or values."""

    def __init_subclass__(cls, abstract: bool = False) -> None:
        cls.__doc__ = cls.__doc__ or cls.template or cls.__name__
        # The methods below serve every kind. Compiling them for each of hundreds would slow start-up.
        dataclasses.dataclass(init=False, kw_only=True, eq=False, repr=False)(cls)
        cls.code = re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()
        if not abstract and _kinds.setdefault(cls.code, cls) is not cls:
            raise TypeError(f"two findings have the code {cls.code}")

    def sentences(self) -> Sentences:
        yield self.template

    def sentences_on_page(self) -> Sentences:
        """For the web page, which has controls in place of a formula or a command."""
        return self.sentences()

    def sentences_for_all(self, alike: Sequence[Self]) -> Sentences:
        """One statement of several findings of this kind. If there is none, each speaks for itself."""
        return ()

    def style_of(self, name: str) -> Styling | None:
        """The style that the type of this field is annotated with, if any."""
        field = self.__dataclass_fields__.get(name)
        styles: Sequence[Styling] = getattr(field and field.type, "__metadata__", ())
        return styles[0] if styles else None

    @property
    def details(self) -> dict[str, object]:
        """The fields by name. One whose default is None is absent unless it has a value."""
        return {
            name: value
            for name, value in vars(self).items()
            if value is not None or not hasattr(type(self), name)
        }

    if not TYPE_CHECKING:  # The source names fields as keywords and attributes, so that mypy checks them.

        def __init__(self, **values: object) -> None:
            for field in dataclasses.fields(self):
                vars(self)[field.name] = values.pop(field.name, field.default)
            if values or any(value is dataclasses.MISSING for value in vars(self).values()):
                raise TypeError(f"the fields of {self.code} are {', '.join(vars(self))}")

        def __setattr__(self, name: str, value: object) -> None:
            raise dataclasses.FrozenInstanceError(name)

        def __getitem__(self, name: str) -> object:
            return self.details[name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Finding) and repr(self) == repr(other)

    def __repr__(self) -> str:
        return f"Finding({self.code!r}, {self.details!r})"

    def to_dict(self) -> dict[str, object]:
        return {"code": self.code, **self.details}

    def unquoted(self) -> Self:
        """The finding with its `quoting` fields empty, so that it gives rows by their numbers alone."""
        emptied = {name: type(value)() for name, value in self.details.items() if name in self.quoting}
        return type(self)(**(vars(self) | emptied))


class ForReader(Finding, abstract=True):
    """A finding that a study's chapter puts to the reader. Any other goes in the notes for the author."""


@cache
def kinds() -> dict[str, type[Finding]]:
    """Every kind of finding, by its code."""
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return _kinds


def distinct(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The findings in order, each once."""
    return tuple({repr(finding): finding for finding in findings}.values())
