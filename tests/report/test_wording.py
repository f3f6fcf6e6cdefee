import pytest

from ridgelab.common.i18n import language
from ridgelab.findings import kinds
from ridgelab.findings.fit import SignFromShrinkage
from ridgelab.findings.model import EmptyColumn, ExactDependence
from ridgelab.fitting.estimators.registry import ESTIMATORS, estimator_class
from ridgelab.report.phrases import MAX_LISTED, Names, joined, listed
from ridgelab.report.wording import MAX_ALIKE, has_sentence, sentence, worded


def test_every_kind_of_finding_has_a_sentence():
    for name in ESTIMATORS:
        estimator_class(name)
    own = {code: kind for code, kind in kinds().items() if kind.__module__.startswith("ridgelab.")}
    assert {"exact_fit", "empty_column", "totals_row", "title_rows"} <= set(own)
    assert [code for code, kind in own.items() if not has_sentence(kind)] == []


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
