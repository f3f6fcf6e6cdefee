"""Reads the English chapter sentence by sentence, and holds each claim to the study's JSON.

A checker sees only the printed words and `to_dict()`. It is registered for the sentences that it can judge,
in which {name} or {} stands for any text, {#name} for a number, {?name} for a p-value with its "p", {%} for a
per cent sign or none, and [[a|b]] for a choice.
"""

import copy
import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

import numpy as np

from ridgelab import report
from ridgelab.report.document import AuthorNotes, Heading, Paragraph
from ridgelab.report.render.pages import resolved

NUMBER = r"[+−]?\d+(?:\.\d+)?(?:E[+−]\d+)?"

# A sentence with one of these words makes a claim. In the chapter, so does one with a figure.
CLAIMING = re.compile(
    r"\b(signific|rises?\b|falls?\b|positive|negative|signs?\b|larger|largest|smaller|smallest|higher|lower|"
    r"better|worse|best|most\b|strong|weak|severe|reject|stead|stable|unstable|establish|support|peak|against)",
    re.IGNORECASE,
)
CITATION = re.compile(r"(Table|Figure) \d+")

CHECKERS = []

IN_PART = "in part"
"""What a checker returns where the JSON lets it bound a figure, but not confirm it."""


class TooWideError(Exception):
    """With more terms than rows the JSON has only some correlations, so no curve can be redrawn."""


def claim(*sentences, into=CHECKERS):
    def register(check):
        into.extend((sentence, _pattern(sentence), check) for sentence in sentences)
        return check

    return register


def no_claim(*sentences):
    """These have such words or figures, but say nothing of the data."""
    claim(*sentences)(None)


def _pattern(sentence):
    def part(text):
        if text.startswith("[["):
            return f"(?:{'|'.join(_pattern(each).pattern for each in text[2:-2].split('|'))})"
        if not text.startswith("{"):
            return re.escape(text)
        if text == "{%}":
            return "%?"
        if text[1] == "#":
            return f"(?P<{text[2:-1]}>{NUMBER})"
        if text[1] == "?":
            return rf"p (?P<{text[2:-1]}>[=<] {NUMBER})"
        return f"(?P<{text[1:-1]}>.+?)" if text != "{}" else ".+?"

    return re.compile("".join(map(part, re.split(r"(\[\[.*?\]\]|\{.*?\})", sentence))), re.IGNORECASE)


def value(text):
    return float(text.replace("−", "-"))


def same(text, number):
    """Whether `number` rounds to `text`."""
    unit = 10.0 ** Decimal(text.replace("−", "-")).as_tuple().exponent
    return abs(value(text) - number) <= 0.5001 * unit + 1e-9 * abs(number)


def same_p(text, p):
    return p < value(text[2:]) <= 0.001 if text[0] == "<" else same(text[2:], p)


def items(text):
    """The members of "a, b (c, d) and e"."""
    return re.split(r"(?:, | and )(?![^()]*\))", text)


def parsed(text, form):
    """The fields of each member of a list, all of which must have the `form`."""
    return [_pattern(form).fullmatch(item).groupdict() for item in items(text)]


def spoken(term):
    """A column of the design as the chapter names it."""
    for written, said in [
        (r"^kind\[(\w+)\]$", r"kind “\1”"),
        (r"log\((\w+)\)\^2", r"(ln \1)²"),
        (r"log\((\w+)\)", r"ln \1"),
        (r"\^2", "²"),
        (":", " × "),
        (r"\(Intercept\)", "the constant"),
    ]:
        term = re.sub(written, said, term)
    return term


def explained(summary):
    """The share that the terms account for, within any absorbed effects."""
    within = summary.get("within_r_squared")
    return summary["r_squared"] if within is None else within


class Numbers:
    """A study's JSON, and what the sentences so far have been about."""

    def __init__(self, json):
        self.json, self.fit, self.ols = json, json["fit"], json["ols"]
        self.response, *self.names = (row["variable"] for row in json["correlations"]["descriptives"])
        self.comparison = json["comparison"]
        self.own = next(row for row in self.comparison if row["chosen"])
        self.about = {}

    def term(self, text):
        whole = [re.sub(r"\[\w+\]", "", name) for name in self.names]
        names = ["(Intercept)", self.response, *self.names, *whole]
        return {spoken(name): name for name in names}.get(text, text)

    def terms(self, text):
        return [self.term(item) for item in items(text)]

    def columns(self, term):
        return [name for name in self.names if term in (name, re.sub(r"\[\w+\]", "", name))]

    def by_term(self, key, fit="fit"):
        return {row["term"]: row[key] for row in self.json[fit]["terms"]}

    def findings(self, code):
        return [each for each in self.json["findings"] if each["code"] == code]

    @property
    def kept(self):
        return [row["term"] for row in self.fit["terms"][1:]]

    @cached_property
    def r(self):
        """The correlation of each pair, either way round."""
        pairs = self.json["correlations"]["pairs"]
        return {key: row["r"] for row in pairs for key in [(row["a"], row["b"]), (row["b"], row["a"])]}

    def matrix(self, names):
        if self.findings("strongest_pairs_only"):
            raise TooWideError
        return np.array([[1 if a == b else self.r[a, b] for b in names] for a in names], dtype=float)

    def rank(self, names):
        return np.linalg.matrix_rank(self.matrix(names), 1e-11) if names else 0

    def ridge(self, names, k):
        """(R + kI)⁻¹r, from the printed correlations. An array of k gives a row for each."""
        shifted = self.matrix(names) + np.multiply.outer(k, np.eye(len(names)))
        return np.linalg.pinv(shifted, 1e-13) @ [self.r[self.response, name] for name in names]

    def r_squared(self, names):
        return self.ridge(names, 0) @ [self.r[self.response, name] for name in names] if names else 0


@dataclass
class Outcome:
    faults: list = field(default_factory=list)
    fired: set = field(default_factory=set)


def sentences_of(study):
    """Each with whether it is in the chapter. The methods tell what was done, and not what was found."""
    section = ""
    for _number, block in resolved(report.build(study, "en")):
        if isinstance(block, Heading):
            section = block.text
        texts = block.items if isinstance(block, AuthorNotes) else []
        if isinstance(block, Paragraph) and not section.endswith("Methods"):
            texts = [block.text]
        for text in texts:
            for sentence in re.split(r"(?<=\.) ", " ".join(text.split())):
                yield sentence, isinstance(block, Paragraph)


def read(study, *, tamper=False):
    return judged(sentences_of(study), study.to_dict(), tamper=tamper)


def judged(sentences, json, *, tamper=False, checkers=CHECKERS, view=Numbers):
    """With `tamper`, a checker is also shown its sentence with each figure changed, which it must refuse."""
    numbers, outcome = view(json), Outcome()
    for sentence, in_chapter in sentences:
        matches = ((form, pattern.fullmatch(sentence), check) for form, pattern, check in checkers)
        form, match, check = next((each for each in matches if each[1]), (None, None, None))
        if not match:
            if CLAIMING.search(sentence) or (in_chapter and re.search(r"\d", CITATION.sub("", sentence))):
                outcome.faults.append(f"no checker knows: {sentence}")
        elif check:
            outcome.fired.add(form)
            for forged in _forgeries(match) if tamper else ():
                if _verdict(check, _copied(numbers), forged) is None:
                    outcome.faults.append(f"{check.__name__} lets pass: {forged}")
            if (objection := _verdict(check, numbers, match.groupdict())) not in (None, IN_PART):
                outcome.faults.append(f"{check.__name__} refuses: {sentence} [{objection}]")
    return outcome


def _copied(numbers):
    other = copy.copy(numbers)
    other.about = copy.deepcopy(numbers.about)
    return other


def _forgeries(match):
    fields = match.groupdict()
    for name, text in fields.items():
        for figure in re.finditer(rf"(?<![\w.]){NUMBER}(?! SD)", text or ""):
            forged = f"{2 * abs(value(figure[0])) + 3:.3f}"
            yield fields | {name: text[: figure.start()] + forged + text[figure.end() :]}


def _verdict(check, numbers, fields):
    """None if the claim holds."""
    try:
        return check(numbers, **fields)
    except TooWideError:
        return IN_PART
    except (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
        line = error.__traceback__.tb_next.tb_lineno
        return f"line {line}: {error!r}"
