import re
from dataclasses import fields
from random import Random
from types import NoneType
from typing import Literal, get_args, get_origin, get_type_hints

import pytest

from ridgelab.common.i18n import language
from ridgelab.estimators.registry import ESTIMATORS, estimator_class
from ridgelab.findings import kinds
from ridgelab.findings.fit import SignFromShrinkage
from ridgelab.findings.model import EmptyColumn, ExactDependence, LabelledPredictors
from ridgelab.report.phrases import MAX_LISTED, Names, joined, listed
from ridgelab.report.wording import MAX_ALIKE, page_wording, sentence, worded

# Fields of text that hold a key, and not a name.
KEYS = {"scheme": "folds", "test": "series", "family": "power", "method": "ridge"}
KEYS_OF = {"rules_do_not_apply": {"reason": "rule_needs_error"}}


def declared():
    for name in ESTIMATORS:
        estimator_class(name)
    return [kind for kind in kinds().values() if kind.__module__.startswith("ridgelab.")]


def example(kind, size, pick):
    """A value of this type: lists have `size` items, and `pick` chooses among alternatives."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return pick(parts)
    if origin is list:
        return [example(parts[0], size, pick) for _ in range(size)]
    if origin is dict:
        return {"x": example(parts[1], size, pick)}
    if parts:
        return example(pick(parts), size, pick)
    return pick({bool: [False, True], int: [size], float: [0.25, -3.0], str: ["x"], NoneType: [None]}[kind])


@pytest.mark.parametrize("kind", declared(), ids=lambda kind: kind.code)
def test_every_kind_of_finding_says_what_it_means_and_fills_its_places(kind):
    assert kind.__doc__ != kind.__name__
    random, types = Random(0), get_type_hints(kind)
    for size in [1, 2, MAX_LISTED + 1] * 8:
        values = {field.name: example(types[field.name], size, random.choice) for field in fields(kind)}
        keys = KEYS | KEYS_OF.get(kind.code, {})
        finding = kind(**values | {name: key for name, key in keys.items() if values.get(name) == "x"})
        if kind.code in ("estimators_left_out", "estimators_need_maximum"):
            finding = kind(methods=["ridge"] * size, k=finding.k)
        with page_wording():
            texts = [sentence(finding, Names())]
        for text in texts + worded([finding], Names()) + worded([finding, finding], Names()):
            assert text.endswith(".")
            assert not re.search(r"[{}\[<]\S", text), text


def test_the_page_has_its_own_wording_only_where_a_formula_is_named():
    found = [LabelledPredictors(taken_as="number", columns=["a b"]), EmptyColumn(column="c")]
    elsewhere = worded(found, Names())
    with page_wording():
        on_page = worded(found, Names())
    assert elsewhere[0].endswith("write factor(`a b`).")
    assert on_page[0].endswith("tick --category.")
    assert on_page[1] == elsewhere[1]


@pytest.mark.parametrize(
    ("coefficients", "constant", "relation"),
    [
        ({"g": -1.0000000000000002}, 1.0, "h = 1 − g,"),
        ({"a": 1.0, "b": 1.0}, 0.0, "h = a + b,"),
        ({"a": -2.5, "b": 1e-7}, 0.0, "h = −2.5·a + 1E−7·b,"),
    ],
)
def test_an_exact_dependence_is_spelled_out(coefficients, constant, relation):
    finding = ExactDependence(term="h", coefficients=coefficients, constant=constant)
    assert relation in sentence(finding, Names())


def test_lists_are_cut_short_and_counted():
    assert [listed("abc"[:size]) for size in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert listed(range(100)).endswith(f"{MAX_LISTED - 1} and {100 - MAX_LISTED} more")
    many = worded([EmptyColumn(column=f"c{index}") for index in range(50)], Names())
    assert len(many) == MAX_ALIKE + 1
    assert str(50 - MAX_ALIKE) in many[-1]


def test_chinese_sentences_take_no_space_between_them():
    with language("zh"):
        assert joined("甲。", None, "乙。") == "甲。乙。"


def test_a_sentence_uses_the_label_alone_unless_it_is_shared():
    names = Names({"x1": "Income", "a": "Score", "b": "Score"})
    assert names.listed(["(Intercept)", "x1", "x2", "a"]) == "the constant, Income, x2 and Score (a)"
    assert (names.cell("x1"), names.drawn("b")) == ("Income (x1)", "Score (b)")


def test_findings_of_one_kind_share_a_sentence():
    changed = [
        SignFromShrinkage(term=term, estimate=1, ols_estimate=-1, p_value=p, contradicted=p < 0.05)
        for term, p in [("a", 0.01), ("b", 0.5)]
    ]
    (text,) = worded(changed, Names())
    assert "signs of a and b come from shrinkage" in text
    assert text.endswith("contradicts the new sign for a.")
