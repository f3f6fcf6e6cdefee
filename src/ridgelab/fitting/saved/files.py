"""The envelope of a saved fit: the result's own JSON, with a format, a version and what rebuilds the fit."""

import codecs
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from ridgelab.common.errors import DataError, LimitError, Option, OptionError, RidgelabError
from ridgelab.common.files import PathLike, expanded
from ridgelab.common.i18n import N_
from ridgelab.common.result import Result, plain
from ridgelab.common.version import __version__
from ridgelab.data import ReadOptions
from ridgelab.findings import Finding
from ridgelab.findings.prediction import ResponsesListed
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.fit.from_rows import check_last_row
from ridgelab.fitting.prediction.predict import predict_with
from ridgelab.fitting.prediction.predictor import Predictor
from ridgelab.fitting.prediction.result import Prediction
from ridgelab.fitting.saved.linear import encoded_fit, restored_fit
from ridgelab.fitting.saved.migrations import Record, version_2_state, version_3_state
from ridgelab.fitting.saved.privacy import disclosures, without_rows
from ridgelab.fitting.saved.records import encoded

FORMAT = "ridgelab-fit"
VERSION = 3

MAX_BYTES = 2**32
"""A saved fit of more bytes than this is refused. The largest that `save` writes is smaller."""

_HEAD_BYTES = 1024


def record_of(result: Result, with_rows: bool = False) -> dict[str, object]:
    """What a .json file of `result` holds: its `to_dict`, and for a fit all that `load` needs."""
    if isinstance(result, Fit):
        fit = _completed(result)
        return _envelope("linear", result, encoded_fit(fit if with_rows else without_rows(fit)))
    if result.kind == "study":
        return {**report_of(result, with_rows), "fit": record_of(cast(Any, result).fit, with_rows)}
    if result.kind in ("nonlinear", "curve", "saved_curve"):
        from ridgelab.fitting.saved.curves import curve_state

        if state := curve_state(result):
            return _envelope("curve", result, encoded(state))
    return result.to_dict()


def report_of(result: Result, with_rows: bool) -> dict[str, object]:
    """`to_dict`, with a study's actual and fitted rows if they are asked for."""
    if with_rows and _has_accuracy(result):
        return {**result.to_dict(), "accuracy": plain(cast(Any, result).accuracy.with_rows())}
    return result.to_dict()


def disclosures_of(result: Result, with_rows: bool) -> list[Finding]:
    """What `record_of` gives away of the data, where that is not the very purpose of `result`."""
    if result.kind == "study":
        study = cast(Any, result)
        listed = _has_accuracy(result) and (with_rows or study.accuracy.anonymous)
        return [*disclosures_of(study.fit, with_rows), *([ResponsesListed()] if listed else [])]
    return list(disclosures(_completed(result), with_rows)) if isinstance(result, Fit) else []


def _has_accuracy(result: Result) -> bool:
    """Whether it is a study that sets actual against fitted values. That of a yes or a no does not."""
    return result.kind == "study" and any(each.name == "accuracy" for each in cast(Any, result).sections)


def _completed(fit: Fit) -> Fit:
    """If the data have gone or changed, only a series is refused: any other fit predicts without them."""
    check_last_row(fit.live)
    with suppress(DataError):
        fit = fit.tested
    return fit.complete


def _envelope(kind: str, result: Result, state: object) -> dict[str, object]:
    head = {"format": FORMAT, "version": VERSION, "written_by": __version__, "kind": kind}
    return {**head, **result.to_dict(), "state": state}


def _restored(record: Record, file: Path) -> Result:
    if record["kind"] == "curve":  # Its state is the same in every version.
        from ridgelab.fitting.saved.curves import restored_curve

        return restored_curve(record, file)
    state = version_2_state(record) if record["version"] == 1 else record["state"]
    return restored_fit(version_3_state(state) if record["version"] <= 2 else state, record, file)


def load(path: PathLike) -> Any:
    """The fit that was saved at `path`. It prints, reports and predicts as the original did."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise OptionError(
            "not_a_path", N_("load takes the path of a saved fit, not {found}."), found=repr(path)[:50]
        )
    file = expanded(path)
    record = _record(file)
    try:
        with np.errstate(all="ignore"):
            fit = _restored(record, file)
            # Types cannot tell that a name or a number makes sense, so wording them is the last check.
            fit.text()
            fit.to_dict()
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        raise _damaged(file) from error
    return fit


def predict(
    fit: object,
    data: object,
    *,
    level: float = 0.95,
    weights: str | ArrayLike | None = None,
    where: str | None = None,
    **options: Unpack[ReadOptions],
) -> Prediction:
    """Predict each row of `data` from `fit`, which may be the path of a saved one.

    Columns are matched by name. A weighted fit's prediction intervals need each new row's weight: the
    column that the fit used, or `weights` as another column's name, one number, or a number for each row.
    `level` is that of the confidence and prediction intervals.
    `where` keeps the rows that meet a condition, such as "year > 2020". They keep their numbers.
    `options` say how to read `data`: see `ridgelab.data.ReadOptions`.
    """
    return predict_with(_predictor_of(fit), data, level=level, weights=weights, where=where, **options)


def _predictor_of(fit: object) -> Predictor:
    fit = load(fit) if isinstance(fit, str | os.PathLike) else getattr(fit, "fit", fit)
    if not isinstance(predictor := getattr(fit, "predictor", None), Predictor):
        raise OptionError(
            "not_a_fit",
            N_("Prediction takes a fit, as from ols or ridge, or the path of a saved one, not {found}."),
            found=type(fit).__name__,
        )
    return predictor


def _record(file: Path) -> Record:
    content = _content(file)
    try:
        record = json.loads(content, parse_constant=int)  # `int` refuses NaN and Infinity, as JSON does.
    except (ValueError, RecursionError) as error:
        raise (_damaged if FORMAT.encode() in content[:_HEAD_BYTES] else _foreign)(file) from error
    # A study holds its fit as "fit", or in version 1 by method.
    parts = map(record.get, ("fit", "ols", "ridge"))
    record = next((part for part in parts if isinstance(part, dict) and "format" in part), record)
    if record.get("format") != FORMAT:
        raise _foreign(file)
    version, kind = record.get("version"), record.get("kind")
    if type(version) is int and version > VERSION:
        raise DataError(
            "newer_fit",
            N_(
                "'{path}' is a saved fit of version {version}, and this ridgelab reads up to version "
                "{known}. Upgrade ridgelab."
            ),
            path=str(file),
            version=version,
            known=VERSION,
        )
    if type(version) is not int or version < 1 or kind not in ("linear", "curve"):
        raise _damaged(file)
    return record


def _content(file: Path) -> bytes:
    """The bytes of what begins as a JSON object. A large data file given by mistake is not read through."""
    try:
        with file.open("rb") as stream:
            head = stream.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
            if not head.lstrip().startswith(b"{"):
                raise _foreign(file)
            if os.fstat(stream.fileno()).st_size > MAX_BYTES:
                raise LimitError(
                    "fit_too_large",
                    N_("'{path}' is larger than a saved fit can be, which is {limit} bytes."),
                    path=str(file),
                    limit=MAX_BYTES,
                )
            return head + stream.read()
    except OSError as error:
        raise DataError(
            "unreadable_fit",
            N_("The saved fit '{path}' cannot be read ({reason}). Check its name and folder."),
            path=str(file),
            reason=error.strerror,
        ) from error


def _foreign(file: Path) -> RidgelabError:
    return DataError(
        "not_a_saved_fit",
        N_("'{path}' is not a saved fit. Make one with {option}, and name it before the new rows."),
        option=Option("save", "FIT.json"),
        path=str(file),
    )


def _damaged(file: Path) -> RidgelabError:
    return DataError(
        "damaged_fit",
        N_("The saved fit '{path}' is damaged or has been edited. Save the fit again."),
        path=str(file),
    )
