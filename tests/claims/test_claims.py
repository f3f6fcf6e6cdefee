"""No sentence of the chapter claims more than the study's numbers.

To read many more studies, and to find new WITNESSES: PYTHONPATH=tests python -m claims.test_claims 5000
"""

import sys

import pytest
from claims import choice, diagnosis, effects, panels, paths, prediction, scales, several, shapes  # noqa: F401  (They register their checkers.)
from claims.reading import CHECKERS, judged, read, sentences_of
from claims.studies import study_of
from support import AVIATION

import ridgelab as rl

WITNESSES = (
    7, 9, 11, 12, 13, 19, 27, 31, 37, 38, 40, 47, 51, 56, 58, 67,
    84, 136, 151, 157, 161, 172, 223, 225, 231, 234, 257, 322, 329, 531, 2312,
)  # fmt: skip
"""Seeds whose studies have every sentence that has a checker, but for those on a term dropped by hand."""


@pytest.mark.parametrize("start", range(0, 200, 50))
def test_each_claim_holds(start):
    seeds = [seed for seed in range(start, start + 50) if seed not in WITNESSES]  # The next test reads those.
    assert [(seed, each) for seed in seeds for each in read(study_of(seed)).faults] == []


def test_each_checker_fires_and_refuses_a_changed_figure():
    overshrunk = rl.analyze(rl.Model(AVIATION, "y ~ x2 + x4 + x5", time="none").drop("x2"), k=1)
    further = (study for area in (panels, paths, scales, several, shapes) for study in area.studies())
    outcomes = [read(study, tamper=True) for study in (*map(study_of, WITNESSES), overshrunk, *further)]
    assert [fault for outcome in outcomes for fault in outcome.faults] == []
    fired = set().union(*(outcome.fired for outcome in outcomes))
    assert [sentence for sentence, _pattern, check in CHECKERS if check and sentence not in fired] == []


@pytest.fixture(scope="module")
def aviation():
    study = rl.analyze(rl.Model(AVIATION, "y ~ . - year"), select=True)
    return list(sentences_of(study)), study.to_dict()


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("goes with a rise", "goes with a fall"),
        ("The effect is significant", "The effect is not significant"),
        ("changes sign for x2", "changes sign for x4"),
        ("is against the drop", "has nothing against the drop"),
        ("data reject this smaller", "data do not reject this smaller"),
        ("These results describe association, and do not show cause", "Ridge predicts best"),
    ],
)
def test_a_false_or_unknown_claim_is_caught(aviation, true, false):
    sentences, json = aviation
    assert judged(sentences, json).faults == []
    assert judged([(text.replace(true, false), where) for text, where in sentences], json).faults


if __name__ == "__main__":
    fired = {}
    for seed in range(int(sys.argv[1])):
        outcome = read(study_of(seed))
        fired[seed] = outcome.fired
        for fault in outcome.faults:
            print(seed, fault)
    witnesses, left = [], set().union(*fired.values())
    while left:
        witnesses.append(max(fired, key=lambda seed: len(fired[seed] & left)))
        left -= fired[witnesses[-1]]
    print("WITNESSES =", tuple(sorted(witnesses)))
