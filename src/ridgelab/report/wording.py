"""From a finding to its sentence. Each area words its own codes in a module of `report.sentences`."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from importlib import import_module
from typing import Any, TypeVar

from ridgelab.common.i18n import _
from ridgelab.findings import Finding
from ridgelab.report.document import Bullets
from ridgelab.report.phrases import Names

Wording = Callable[[Any, Names], str]
JointWording = Callable[[Sequence[Any], Names], str]
F = TypeVar("F", bound=Finding)

MAX_ALIKE = 12
"""How many findings of one code are put into words. The rest are counted."""

_wordings: dict[str, Wording] = {}
_joint: dict[str, JointWording] = {}


def wording(function: Wording) -> Wording:
    """Register `function` as the sentence for the code that is its name."""
    if _wordings.setdefault(function.__name__, function) is not function:
        raise RuntimeError(f"the finding {function.__name__} has two sentences")
    return function


def joint_wording(function: JointWording) -> JointWording:
    """Register `function` as the one sentence for all the findings of the code that is its name."""
    _joint[function.__name__] = function
    wording(wraps(function)(lambda finding, names: function([finding], names)))
    return function


def has_sentence(kind: type[Finding]) -> bool:
    """Loads the sentences of the finding's area or, for one that an estimator declares, its own wording."""
    package, _dot, area = kind.__module__.rpartition(".")
    import_module(f"ridgelab.report.{'sentences' if package.endswith('findings') else 'estimators'}.{area}")
    return kind.code in _wordings


def first(findings: Iterable[Finding], kind: type[F]) -> F | None:
    return next((finding for finding in findings if isinstance(finding, kind)), None)


def sentence(finding: Finding, names: Names) -> str:
    has_sentence(type(finding))
    return _wordings[finding.code](finding, names)


def worded(findings: Iterable[Finding], names: Names, limit: int = MAX_ALIKE) -> list[str]:
    """The findings of each code in one sentence, or else in a sentence each, up to `limit` of them."""
    by_code: dict[str, list[Finding]] = {}
    for finding in findings:
        by_code.setdefault(finding.code, []).append(finding)
    return [text for alike in by_code.values() for text in _alike(alike, names, limit)]


def _alike(findings: Sequence[Finding], names: Names, limit: int) -> list[str]:
    if has_sentence(type(findings[0])) and (code := findings[0].code) in _joint:
        return [_joint[code](findings, names)]
    found = [sentence(finding, names) for finding in findings[:limit]]
    if rest := len(findings[limit:]):
        found.append(_("Further findings of this kind: {count}.", count=rest))
    return found


def bullets(findings: Iterable[Finding], names: Names) -> list[Bullets]:
    """The findings as a list, or no block at all if there are none."""
    return [Bullets(items)] if (items := worded(findings, names)) else []
