"""How many times a simulation or a bootstrap may repeat."""

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_integer

MIN_REPLICATIONS, MAX_REPLICATIONS = 10, 100_000

MAX_WORK = 1e13
"""The most multiplications, over all replications: some tens of minutes."""


def checked_replications(value: int, work: float = 1) -> int:
    """`value`, if that many replications of about `work` multiplications each are within the limits."""
    replications = checked_integer("replications", value, MIN_REPLICATIONS)
    if replications > MAX_REPLICATIONS:
        template = N_("The limit is {limit} replications, not {value}. Ask for fewer.")
        raise LimitError("too_many_replications", template, limit=MAX_REPLICATIONS, value=value)
    limit = max(int(MAX_WORK / work), MIN_REPLICATIONS)
    if replications > limit:
        raise LimitError(
            "too_many_replications",
            N_("For a model of this size the limit is {limit} replications, not {value}. Ask for fewer."),
            limit=limit,
            value=value,
        )
    return replications
