"""The path table, against its definition and R's values."""

import numpy as np
import pytest
from support import REFERENCE, codes, expected, needs_reference

import ridgelab as rl
from ridgelab import report


def traits(terms=4, rows=60):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 1)) + 0.2 * rng.normal(size=(rows, terms))
    y = 3 * x[:, 0] - x[:, 1] + 0.2 * rng.normal(size=rows)
    return {f"x{at + 1}": column for at, column in enumerate(x.T)} | {"y": y}


@needs_reference
@pytest.mark.parametrize("case", ["k0", "k0.05"])
def test_halds_cement(case):
    known = expected("path")[case]
    found = rl.path_analysis(rl.Model(REFERENCE / "data" / "hald.csv", "y ~ ."), k=known["k"]).to_dict()
    assert found["residual_path"] == pytest.approx(known["residual_path_true"], rel=1e-10)
    for row in found["terms"]:
        term = row["term"]
        assert row["indirect"] | {term: row["direct"]} == pytest.approx(known["effects_row_via_column"][term])
        assert (row["r"], row["decision"]) == pytest.approx((known["r"][term], known["decision"][term]))
        assert row["remainder"] == pytest.approx(known["gap_equals_k_times_direct"][term], abs=1e-12)


@pytest.mark.parametrize(("k", "terms", "rows"), [(0, 4, 60), (0.1, 4, 60), (0.5, 12, 9)])
def test_each_row_adds_up_to_its_correlation(k, terms, rows):
    data = traits(terms, rows)
    joint = np.corrcoef(list(data.values()))
    direct = np.linalg.solve(joint[:-1, :-1] + k * np.eye(terms), joint[:-1, -1])
    result = rl.path_analysis(rl.Model(data, "y ~ ."), k)
    assert [row.direct for row in result.terms] == pytest.approx(direct)
    assert [row.remainder for row in result.terms] == pytest.approx(k * direct)
    assert [row.direct + row.indirect_total + row.remainder for row in result.terms] == pytest.approx(
        joint[:-1, -1]
    )
    assert result.terms[0].indirect["x2"] == pytest.approx(joint[0, 1] * direct[1])


def test_a_sign_against_the_correlation_is_explained():
    model = rl.Model(traits(2), "y ~ .")
    explained, unsteady = rl.path_analysis(model).findings
    assert (explained.term, explained.through, unsteady.terms) == ("x2", "x1", ["x1", "x2"])
    assert codes(rl.path_analysis(model, k=1)) == ["k_rejected"]


def test_least_squares_leaves_out_what_has_no_coefficient():
    data = traits(2)
    data |= {"both": data["x1"] + data["x2"], "one": np.ones(60)}
    assert [row.term for row in rl.path_analysis(rl.Model(data, "y ~ .")).terms] == ["x1", "x2"]


def test_a_page_shows_only_the_chief_path_of_many_terms():
    (table,) = report.build(rl.path_analysis(rl.Model(traits(15), "y ~ ."))).tables
    assert (len(table.columns), len(table.narrower.columns)) == (20, 7)


@pytest.mark.parametrize("options", [{"k": 0.03}, {"method": "pcr", "components": 1}, {"drop": "x4"}])
def test_the_chapter_divides_its_own_fit(options):
    study = rl.analyze(rl.Model(traits(), "y ~ ."), **options)
    rows = study.path_analysis.terms
    assert [row.direct for row in rows] == pytest.approx([row.standardized for row in study.fit.terms[1:]])
    assert [row.direct + row.indirect_total + row.remainder for row in rows] == pytest.approx(
        [row.r for row in rows]
    )
    assert "Path coefficients" in study.text(detail="full")


@pytest.mark.parametrize(("formula", "time"), [("y ~ x1", None), ("y ~ .", "rows")])
def test_other_chapters_have_no_path_table(formula, time):
    assert rl.analyze(rl.Model(traits(), formula, time=time)).path_analysis is None
