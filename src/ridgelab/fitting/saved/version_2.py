"""The migration of a linear fit from format 2, whose series and cluster tests kept only their p."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ridgelab.inference.estimates import Estimates


def version_3_state(state: Mapping[str, Any]) -> dict[str, Any]:
    test, p_values = state["summary"].get("test"), state["columns"]["p_test"]
    estimates = {each.name: [None] * len(p_values) for each in fields(Estimates)} | {"p_value": p_values}
    return {**state, "tests": test and {"test": test, "estimates": estimates}}
