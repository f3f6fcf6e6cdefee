"""The page's threads share one model."""

import sys
from concurrent.futures import ThreadPoolExecutor

from support import AVIATION

import ridgelab as rl


def test_terms_can_be_dropped_while_another_thread_caches_a_property():
    model, interval = rl.Model(AVIATION, "y ~ . - year"), sys.getswitchinterval()

    def caching():
        for number in range(20_000):
            vars(model)[f"cached_{number}"] = number

    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(1) as pool:
            other, left = pool.submit(caching), [model.drop("x1").names for _try in range(20)]
            other.result()
    finally:
        sys.setswitchinterval(interval)
    assert set(left) == {("x2", "x3", "x4", "x5")}
