"""How much the page may ask of the server."""

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_

MAX_UPLOAD_BYTES = 2**31
MAX_DATA_SETS = 8
MAX_IDLE_SECONDS = 3600
"""After this, a data set may have to make room. A tab that crashed never says that it has gone."""
MAX_REQUEST_BYTES = 16 * 2**20
"""For anything but an upload. It is room for the names of the most columns that a file may have."""
MAX_LISTED_TERMS = 200
"""Beside the trace. Any others are still in the fit."""
MAX_GRID_CELLS = 5000
"""Of an uploaded table of scenarios. Each becomes a field."""


def upload_too_large() -> LimitError:
    return LimitError(
        "upload_too_large",
        N_("The file is larger than the limit of {limit} MiB for an upload. Open it with: {command}"),
        limit=MAX_UPLOAD_BYTES // 2**20,
        command="ridgelab serve FILE",
    )


def too_many_data_sets() -> LimitError:
    return LimitError(
        "too_many_data_sets",
        N_("{limit} data sets are open, which is the limit. Close another tab of this page, and try again."),
        limit=MAX_DATA_SETS,
    )


def request_too_large() -> LimitError:
    return LimitError(
        "request_too_large",
        N_("The request is larger than the limit of {limit} MiB. Choose fewer columns."),
        limit=MAX_REQUEST_BYTES // 2**20,
    )
