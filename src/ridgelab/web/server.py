"""Listening on this machine alone, until told to stop."""

import errno
import os
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import uvicorn

from ridgelab.common.errors import DataError, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_integer
from ridgelab.web.guard import Secrets
from ridgelab.web.uploads import upload_folder

_LOOPBACK = "127.0.0.1"
_SECONDS_TO_FINISH = 1
_SECONDS_PER_TURN = 0.0002
"""How long one thread may keep the others waiting. At Python's 5 ms, long work makes k lag."""


def serve(
    file: str | None,
    options: dict[str, str],
    port: int,
    *,
    lang: str | None,
    browser: bool,
    announce: Callable[[str], None],
) -> None:
    """Serve the page until Ctrl-C or SIGTERM. It opens `file` with these reading `options`.

    `announce` gets the address as soon as that can be opened.
    """
    _check_file(file)
    keys = Secrets()
    with (
        _listen(port) as listener,
        _until_stopped(),
        upload_folder() as folder,
    ):
        root = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        announce(f"{root}?token={keys.token}")
        if browser:  # With some browsers, `open` returns only when they are closed.
            threading.Thread(
                target=webbrowser.open, args=[f"{root}?ticket={keys.ticket}"], daemon=True
            ).start()
        from ridgelab.web.app import application  # Slow, so the browser starts meanwhile.

        config = uvicorn.Config(
            application(keys, folder, file, options, lang),
            lifespan="off",
            ws="none",
            proxy_headers=False,
            log_level="critical",  # An access log would hold the token.
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        sys.setswitchinterval(_SECONDS_PER_TURN)
        uvicorn.Server(config).run([listener])


def _check_file(file: str | None) -> None:
    """The page reads its file many times, which a pipe does not allow."""
    if file is None:
        return
    path = os.path.expanduser(file)  # noqa: PTH111 (Path.expanduser raises on ~$book.xlsx.)
    if not (os.path.isfile(path) or os.path.isdir(path)):  # noqa: PTH112, PTH113 (These never raise.)
        raise DataError(
            "file_not_found", N_("There is no file {file}. Check the name and the folder."), file=file
        )


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, checked_integer("--port", port, 0, 65535)))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            template = N_("Port {port} is in use. Give another with --port, or leave --port out.")
            raise OptionError("port_in_use", template, port=port) from None
        template = N_("Port {port} cannot be used ({reason}). Give another with --port, or leave --port out.")
        raise OptionError("bad_port", template, port=port, reason=os.strerror(error.errno or 0)) from None
    # Connections inherit this. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _until_stopped() -> Iterator[None]:
    """Make SIGTERM, Ctrl-Break and closing the terminal unwind as Ctrl-C does, so that the uploads go."""
    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    before = {stop: signal.getsignal(stop) for stop in stops if signal.getsignal(stop) != signal.SIG_IGN}
    for stop in before:
        signal.signal(stop, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)
