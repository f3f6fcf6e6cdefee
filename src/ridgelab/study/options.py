"""The one record of a study's options. The function, the command and the page are all made from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ridgelab.i18n import N_
from ridgelab.options import option
from ridgelab.selection.method import Method


@dataclass(frozen=True)
class StudyOptions(Method):
    drop: str | Sequence[str] = option(
        (), N_("Terms to take out after the whole formula has been studied, as in x1,x2."), "items"
    )
