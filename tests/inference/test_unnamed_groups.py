"""Rows in groups that the user did not name."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import codes
from textbook import cluster_p

import ridgelab as rl
from ridgelab.inference.verdicts import variable_tests, verdict_findings

SCHOOLS = Path(__file__).parent / "inputs" / "schools.csv"


def pupils(groups=12, shared=1.0, seed=0):
    rng = np.random.default_rng(seed)
    school = rng.permutation(np.repeat(np.arange(groups), 10))
    x, y = (size * rng.normal(size=groups)[school] + rng.normal(size=len(school)) for size in (2, shared))
    return {"school": [f"s{code}" for code in school], "x": x, "y": y}


def found(data, formula="y ~ x", **options):
    return [finding.code for finding in verdict_findings(rl.Model(data, formula, **options))]


def test_pupils_in_schools_get_the_cluster_test_and_its_interval():
    guessed, named = (rl.analyze(rl.Model(SCHOOLS, "y ~ x", group=group)) for group in (None, "school"))
    (row,), data = guessed.effects, pd.read_csv(SCHOOLS)
    peer = cluster_p([1], np.column_stack([np.ones(len(data)), data.x]), data.y.to_numpy(), data.school)
    assert row.classical_p < 0.01 and round(peer, 2) == 0.50
    assert (row.p_value, row.test, row.reason) == (pytest.approx(peer), "cluster", "unnamed_groups")
    assert row.test_low == pytest.approx(named.effects[0].test_low)
    assert "unnamed_groups" in codes(guessed) and "--group school" in " ".join(
        guessed.text(lang="en").split()
    )


def test_a_table_of_models_names_the_groups_behind_its_stars():
    guessed, stated = (rl.models(SCHOOLS, ["y ~ x", "y ~ x + x^2"], time=time) for time in (None, "none"))
    assert " ".join(guessed.text(lang="en").split()).count("Rows with the same school share") == 1
    assert "unnamed_groups" not in codes(stated)


def test_the_user_can_say_that_the_rows_are_independent():
    (row,) = variable_tests(rl.Model(SCHOOLS, "y ~ x", time="none"))
    assert (row.test, row.significant) == ("robust", True)


def test_few_labels_are_suggested_as_a_control():
    data = pupils(groups=5, shared=2.0)
    assert found(data) == ["suggested_controls"]
    assert variable_tests(rl.Model(data, "y ~ x"))[0].test == "robust"
    assert found(data, "y ~ x + school") == []


def test_a_column_that_shares_nothing_is_seldom_taken():
    assert sum(found(pupils(shared=0.0, seed=seed)) != [] for seed in range(40)) <= 4


def test_false_verdicts_stay_near_their_level():
    rows = [variable_tests(rl.Model(pupils(seed=seed), "y ~ x"))[0] for seed in range(100)]
    assert sum(row.classical_p < 0.05 for row in rows) > 25 and sum(row.significant for row in rows) <= 10


def test_nested_groups_must_both_be_passed():
    data = pupils(groups=40)
    district = np.array([int(name[1:]) // 4 for name in data["school"]])
    data |= {"district": [f"d{code}" for code in district], "y": data["y"] + np.sin(district * 7.0) * 2}
    each = [variable_tests(rl.Model(data, "y ~ x", group=name))[0].p_value for name in ("school", "district")]
    assert variable_tests(rl.Model(data, "y ~ x"))[0].p_value >= max(each) * (1 - 1e-9)
