"""Writing to a terminal or a pipe, whatever its encoding."""

import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ridgelab.errors import OutputError
from ridgelab.i18n import N_
from ridgelab.render import stand_ins
from ridgelab.render.text import printable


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
    """Say something that is not a result, on standard error."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def abandon_output() -> None:
    """Discard what standard output still holds, which Python would try to write again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def writing() -> Iterator[None]:
    """Turn a failure of standard output, such as a full disk, into a message."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        abandon_output()
        template = N_("The output cannot be written ({reason}).")
        raise OutputError("write_failed", template, reason=error.strerror) from error


def print_text(text: str) -> None:
    with writing():
        print(text)


def print_json(record: object) -> None:
    """Strict JSON, in UTF-8 whatever the terminal's encoding is."""
    text = json.dumps(record, ensure_ascii=False, allow_nan=False, indent=2)
    with writing():
        sys.stdout.buffer.write(text.encode("utf-8", "backslashreplace") + b"\n")
