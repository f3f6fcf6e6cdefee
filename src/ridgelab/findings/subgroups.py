"""What fitting a model within subgroups can find."""

from ridgelab.common.i18n import N_
from ridgelab.findings import ForReader


class RowsInNoSubgroup(ForReader):
    column: str
    count: int
    template = N_("Rows that have no value of {column}, and so are in no subgroup: {count}.")


class SubgroupsLeftOut(ForReader):
    levels: list[str]
    template = N_("These subgroups have too few rows, or too little variation, to be fitted: {levels}.")
