"""A finding is something that a reader should know: a typed record of the numbers and names behind it.

Each module of this package holds the findings of one area. The module of `report.sentences` with the
same name puts them into words.
"""

import dataclasses
import pkgutil
import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform

_kinds: dict[str, type["Finding"]] = {}


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Finding:
    """A subclass declares its fields as a dataclass does. `ConstantTerm` has the code "constant_term".

    One whose name starts with _ only holds the fields that others share.
    """

    code: ClassVar[str]
    quoting: ClassVar[tuple[str, ...]] = ("label", "text")
    """The fields that, where a finding has them, give a row's name or values."""

    def __init_subclass__(cls) -> None:
        # The methods below serve every kind. Compiling them for each of hundreds would slow start-up.
        cls.__doc__ = cls.__doc__ or cls.__name__
        dataclasses.dataclass(init=False, kw_only=True, eq=False, repr=False)(cls)
        cls.code = re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()
        if not cls.__name__.startswith("_") and _kinds.setdefault(cls.code, cls) is not cls:
            raise TypeError(f"two findings have the code {cls.code}")

    @property
    def details(self) -> dict[str, Any]:
        """The fields by name. One whose default is None is absent unless it has a value."""
        return {
            name: value
            for name, value in vars(self).items()
            if value is not None or not hasattr(type(self), name)
        }

    if not TYPE_CHECKING:  # The source names fields as keywords and attributes, so that mypy checks them.

        def __init__(self, **values: Any) -> None:
            for field in dataclasses.fields(self):
                vars(self)[field.name] = values.pop(field.name, field.default)
            if values or any(value is dataclasses.MISSING for value in vars(self).values()):
                raise TypeError(f"the fields of {self.code} are {', '.join(vars(self))}")

        def __setattr__(self, name: str, value: Any) -> None:
            raise dataclasses.FrozenInstanceError(name)

        def __getitem__(self, name: str) -> Any:
            return self.details[name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Finding) and repr(self) == repr(other)

    def __repr__(self) -> str:
        return f"Finding({self.code!r}, {self.details!r})"

    def to_dict(self) -> dict[str, Any]:
        return {"code": self.code, **self.details}

    def unquoted(self) -> Self:
        """The finding with its `quoting` fields empty, so that it gives rows by their numbers alone."""
        emptied = {name: type(value)() for name, value in self.details.items() if name in self.quoting}
        return type(self)(**(vars(self) | emptied))


@cache
def kinds() -> dict[str, type[Finding]]:
    """Every kind of finding, by its code."""
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return _kinds


def distinct(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The findings in order, each once."""
    return tuple({repr(finding): finding for finding in findings}.values())
