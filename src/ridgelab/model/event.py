"""A response of two values, and which of them is the event. The event is coded 1, and the other 0."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from ridgelab.common.errors import FitError, FormulaError, LimitError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data import Source
from ridgelab.data.cells import level_key
from ridgelab.findings import Finding
from ridgelab.findings.logistic import ResponseEvent
from ridgelab.model.cases import Weighting
from ridgelab.model.formula import Design
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.comparisons import MIRRORED
from ridgelab.model.formula.factors import Factor, Level
from ridgelab.model.formula.survey import Survey
from ridgelab.model.formula.terms import without_identity
from ridgelab.model.formula.tree import Call, Name, number_text
from ridgelab.model.problem.family import BINOMIAL, GAUSSIAN, Family, family_named
from ridgelab.model.spec import Spec
from ridgelab.numerics.rows import Rows

_YES = re.compile(
    r"y|yes|true|pos|positive|\+|present|case|event|malignant|abnormal|disease[d]?|sick|ill|dead|died|death"
    r"|deceased|success|pass(ed)?|accept(ed)?|approved?|admit(ted)?|agree|default(ed)?|high"
    r"|是|有|对|對|真|[阳陽]性|[恶惡悪]性|[异異]常|患病|病例组?|死亡|成功|通[过過]|合格|同意|高"
    r"|はい|あり|有り|ある|する|賛成"
)
_NO = re.compile(
    r"n|no|none|false|neg|negative|absent|control|benign|normal|healthy|alive|censored|low"
    r"|否|[无無]|[没沒]有|假|[阴陰]性|良性|正常|健康|[对對対]照[组組群]?|存活|生存|低|いいえ|なし|無し|ない"
)
_NEGATION = re.compile(r"^(not?\b|non|un|never\b|[不未非无無没沒])|(なし|無し|ない|せず|ません)$")

# As a questionnaire numbers its answers: "1. Yes", "2=No", "A、是".
_NUMBERING = re.compile(r"^\W*(\d+|[A-Za-zＡ-Ｚ](?=\s*[.．、:：=＝)）]))\W*(?=\w)")

_TRUTHS = {"0": "false", "1": "true"}


def family_of(spec: Spec) -> Family:
    """An event can only mean the binomial family. So can a response in words, but the data tell that."""
    implied = GAUSSIAN if spec.event is None else BINOMIAL
    family = implied if spec.family is None else family_named(spec.family)
    if spec.event is not None and family != BINOMIAL:
        template = N_("{option} applies only to logistic regression. Leave it out, or give {remedy}.")
        raise OptionError(
            "event_without_binomial", template, option=Option("event"), remedy=Option("family", BINOMIAL.name)
        )
    return family


def noting_responses(blocks: Iterator[Rows], seen: set[float]) -> Iterator[Rows]:
    """`blocks`, whose responses join `seen` until it has more than two."""
    for rows in blocks:
        if len(seen) <= 2 and len(rows):
            low, high = rows.y.min(), rows.y.max()
            seen.update(map(float, [low, high, *rows.y[(low < rows.y) & (rows.y < high)][:1]]))
        yield rows


def with_words(
    design: Design, source: Source, spec: Spec, weighting: Weighting
) -> tuple[Design, list[Finding]]:
    """`design` with its event, if the response is in words. Finding them takes a pass."""
    if not (isinstance(design.left, Name) and design.inputs[design.left.name].kind == "text"):
        return design, []
    survey = Survey(design, (Factor(design.left),), weighting.names, weighting.frequencies)
    try:
        (factor,), merged = survey.levels(Columns(source))
    except LimitError:
        raise _not_two_words(design, ["…"]) from None
    if len(factor.levels) > 2:
        raise _not_two_words(design, factor.levels)
    if len(factor.levels) < 2:
        raise constant_response(design)
    return replace(design, event=_event(factor, spec.event, by_meaning=True)), [*merged]


def with_numbers(design: Design, values: Collection[float], spec: Spec) -> tuple[Design, float]:
    """`design` with its event, where the response has these `values`, and the one that is the event."""
    if len(values) != 2:
        raise FitError(
            "not_two_values",
            N_(
                "Logistic regression needs a response with two values, but {response} has more, such as "
                '{values}. Write the event as a condition, as in "{response} >= {middle} ~ …".'
            ),
            response=design.response,
            values=(some := [number_text(value) for value in sorted(values)[-3:]]),
            middle=some[1],
        )
    codes = [number_text(value) for value in sorted(values)]
    labels = dict(design.inputs[design.left.name].value_labels) if isinstance(design.left, Name) else {}
    named = _TRUTHS if _is_condition(design) else labels
    levels = [named.get(code, code) for code in codes]
    levels = levels if len(set(levels)) == 2 else codes
    factor = Factor(design.left, "number", None, tuple(levels), coded=tuple(zip(codes, levels, strict=True)))
    event = _event(factor, spec.event, by_meaning=codes != ["0", "1"])
    return replace(design, event=event), sorted(values)[levels.index(event.level)]


def _event(factor: Factor, asked: object, *, by_meaning: bool) -> Level:
    """The level that was asked for, or the one that means yes, or else the later. It is put last."""
    if asked is None:
        first, second = map(_affirmation, factor.levels)
        position = 0 if by_meaning and first > second else 1
    else:
        text = number_text(asked) if isinstance(asked, float) else str(asked).strip()
        spellings = [factor.label(text), *(code for code, word in _TRUTHS.items() if word == text.lower())]
        position = max(factor.position(each or "") for each in spellings)
    if position < 0:
        raise OptionError(
            "unknown_event",
            N_("{column} has no value '{event}' in the rows that are used. Give {option} one of: {levels}."),
            column=factor.name,
            event=str(asked),
            option=Option("event"),
            levels=factor.levels,
        )
    event, other = factor.levels[position], factor.levels[1 - position]
    return Level(replace(factor, levels=(other, event)), event)


def _affirmation(level: str) -> int:
    """1 for a word that means yes, −1 for one that means no or is negated, and else 0."""
    key = level_key(level := _NUMBERING.sub("", level))
    return 1 if _YES.fullmatch(key) else -1 if _NO.fullmatch(key) or _NEGATION.search(level.casefold()) else 0


def _is_condition(design: Design) -> bool:
    left = without_identity(design.left)
    return isinstance(left, Call) and left.function in (*MIRRORED, "&", "|", "!")


def probability_of(design: Design, event: str) -> str:
    """What a logistic fit predicts, as in P(type = Yes) or P(bwt < 2500)."""
    holds = _is_condition(design) and event == _TRUTHS["1"]
    stated = f"({design.response})" if _is_condition(design) else design.response
    return f"P({design.response})" if holds else f"P({stated} = {event})"


def event_findings(design: Design) -> list[Finding]:
    if design.event is None:
        return []
    other, event = design.event.factor.levels
    return [
        ResponseEvent(response=design.response, event=event, other=other, condition=_is_condition(design))
    ]


def constant_response(design: Design) -> FitError:
    template = N_("The response '{response}' does not vary, so there is nothing to explain. Choose another.")
    return FitError("constant_response", template, response=design.response)


def _not_two_words(design: Design, levels: Collection[str]) -> FormulaError:
    return FormulaError(
        "text_response",
        N_(
            "The response {column} holds more than two different words: {levels}. Logistic regression needs "
            "two, and least squares needs numbers. Write the event as a condition, as in "
            "\"{column} == '{example}' ~ …\", declare a word missing with {missing}, or choose another "
            "column."
        ),
        column=design.response,
        levels=list(levels),
        missing=Option("missing"),
        example=next(iter(levels)),
    )
