"""Where the figures of a prediction wait, so that a long file is predicted in little memory."""

import tempfile
import threading
import weakref
from collections.abc import Iterable
from typing import Any

import numpy as np

from ridgelab.common.errors import OutputError
from ridgelab.common.i18n import N_
from ridgelab.numerics.dd import Array

FIGURES = ("fitted", "std_error", "conf_low", "conf_high", "pred_low", "pred_high")
COLUMNS = ("row", *FIGURES, "outside")

MAX_HELD_BYTES = 2**23
_ROW_BYTES = 8 * len(COLUMNS)


class Figures:
    """Rows of `COLUMNS`. If they may `spill`, a large number go to a private temporary file with no name."""

    def __init__(self, spill: bool, rows: Iterable[Array] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(MAX_HELD_BYTES if spill else 0)  # noqa: SIM115
        self._lock, self.size = threading.Lock(), 0
        weakref.finalize(self, self._file.close)
        for part in rows:
            self.append(part)

    def append(self, rows: Array) -> None:
        """Every row is appended before any is read."""
        try:
            self._file.write(rows.tobytes())
            self._file.flush()
        except OSError as error:
            template = N_("The predictions cannot be kept in the temporary folder {folder}: {reason}.")
            raise OutputError(
                "copy_failed", template, folder=tempfile.gettempdir(), reason=error.strerror
            ) from None
        self.size += len(rows)

    def read(self, start: int, stop: int) -> Array:
        with self._lock:
            self._file.seek(start * _ROW_BYTES)
            return np.frombuffer(self._file.read((stop - start) * _ROW_BYTES)).reshape(-1, len(COLUMNS))

    def __reduce__(self) -> tuple[Any, ...]:
        return Figures, (False, [self.read(0, self.size)])
