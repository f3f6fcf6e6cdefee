"""Writing to a terminal or a pipe, whatever its encoding."""

import errno
import io
import json
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from ridgelab.common.errors import OutputError
from ridgelab.common.i18n import N_
from ridgelab.report.render import stand_ins
from ridgelab.report.render.text import printable


def prepare() -> None:
    """Make the streams spell out what their encoding lacks."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed, or the program has no console.
            setattr(sys, name, io.TextIOWrapper(io.BytesIO(), encoding="utf-8"))
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors=stand_ins.ERRORS)


def complain(message: str) -> None:
    tell(f"ridgelab: {message}")


def tell(message: str) -> None:
    """Say something that is not a result, on standard error. If nobody listens, the work goes on."""
    try:
        print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)
    except OSError:
        _abandon(sys.stderr)


def print_text(text: str) -> None:
    with _writing():
        if isinstance(getattr(sys.stdout, "buffer", None), io.RawIOBase):
            _write(f"{text}\n".replace("\n", os.linesep).encode(sys.stdout.encoding, stand_ins.ERRORS))
        else:
            print(text)


def print_json(record: object) -> None:
    """Strict JSON, in UTF-8 whatever the terminal's encoding is."""
    text = json.dumps(record, ensure_ascii=False, allow_nan=False, indent=2)
    with _writing():
        _write(text.encode("utf-8", "backslashreplace") + b"\n")


def _write(content: bytes) -> None:
    """Unbuffered, a stream may take only a part. It is the next write that says why."""
    rest = memoryview(content)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) :]


@contextmanager
def _writing() -> Iterator[None]:
    """Turn a failure of standard output, such as a full disk, into a message, unless its reader has gone."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument.
        is_pipe = not stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
        _abandon(sys.stdout)
        if isinstance(error, BrokenPipeError) or (error.errno == errno.EINVAL and is_pipe):
            raise BrokenPipeError from error
        template = N_("The output cannot be written ({reason}).")
        raise OutputError("write_failed", template, reason=error.strerror) from error


def _abandon(stream: TextIO) -> None:
    """Discard what it still holds, which Python would try to write again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
