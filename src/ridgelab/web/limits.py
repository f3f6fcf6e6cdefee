"""How much the page may ask of the server."""

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_

MAX_UPLOAD_BYTES = 2**31
"""The bytes of a file that is uploaded to the page. Open a larger one with `ridgelab serve FILE`."""
MAX_DATA_SETS = 8
"""The files that the page's tabs hold open at once. A further one is refused until a tab is closed."""
MAX_IDLE_SECONDS = 3600
"""The seconds for which an unused file is sure to stay open. After that it may have to make room."""
MAX_REQUEST_BYTES = 16 * 2**20
"""The bytes of the choices, which is room for the names of the widest table. More are refused."""
MAX_LISTED_TERMS = 200
"""The terms that are listed beside the trace. Any others are still in the fit."""
MAX_GRID_CELLS = 5000
"""The cells of a table of scenarios that is uploaded to the page. A larger one is refused."""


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
