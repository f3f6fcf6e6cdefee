"""What keeps the page private: its token, and the checks on where a request comes from."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ridgelab.common.i18n import _, language

_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")

_HEADERS = {
    # Reports set styles inline, and need no inline script.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Secrets:
    """The `token` of the printed address, and a `ticket` that leads to that address once.

    The browser is started with the ticket, because other users of a machine can read a command line.
    """

    def __init__(self) -> None:
        self.token = secrets.token_hex(24)
        self.ticket = secrets.token_hex(24)

    def redeem(self, ticket: str) -> bool:
        if valid := _same(ticket, self.ticket):
            self.ticket = secrets.token_hex(24)
        return valid


class Guard:
    """Admits the page at /?token=TOKEN and everything else under /TOKEN/.

    A cookie would not do, as a browser sends it to every other port of this machine too.
    """

    def __init__(self, app: ASGIApp, keys: Secrets, lang: str) -> None:
        self._app = app
        self._keys = keys
        self._lang = lang

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        await (self._turned_away(HTTPConnection(scope)) or self._app)(scope, receive, send_with_headers)

    def _turned_away(self, request: HTTPConnection) -> Response | None:
        if _is_local(request):
            token = request.scope["path"].removeprefix("/").partition("/")[0]
            if _same(token or request.query_params.get("token", ""), self._keys.token):
                return None
            if self._keys.redeem(request.query_params.get("ticket", "")):
                return RedirectResponse(f"/?token={self._keys.token}")
        with language(self._lang):
            return PlainTextResponse(_("Open the whole address that ridgelab serve printed."), 403)


def _is_local(request: HTTPConnection) -> bool:
    """False for another site's page, even one whose name has been pointed at this machine."""
    host = request.headers.get("host", "")
    own = f"http://{host}"
    return bool(_LOOPBACK_HOST.fullmatch(host)) and request.headers.get("origin", own) == own


def _same(offered: str, secret: str) -> bool:
    return offered.isascii() and secrets.compare_digest(offered, secret)
