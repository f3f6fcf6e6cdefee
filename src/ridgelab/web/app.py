"""The routes."""

import mimetypes
import os
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from functools import partial
from importlib import resources
from pathlib import Path
from string import Template

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ridgelab.common.errors import LimitError, RidgelabError
from ridgelab.common.files import expanded
from ridgelab.common.i18n import LANGUAGES, current_language, language
from ridgelab.common.result import plain
from ridgelab.study_file.text import text_in
from ridgelab.web import jobs, limits, methods, saved
from ridgelab.web.choices import Choices, File
from ridgelab.web.datasets import DataSets, example_path
from ridgelab.web.guard import Guard, Secrets
from ridgelab.web.messages import refusal
from ridgelab.web.views import VIEWS
from ridgelab.web.words import page_words
from ridgelab.web.work import Work

_HERE = Path(__file__).parent
_MAY_BE_KEPT = {"Cache-Control": "private, max-age=86400"}
"""For files of the package. Nothing about the user's data is ever cached."""
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
"""On Windows, Python takes these from the registry, where a program may have put one that browsers refuse."""


def application(
    keys: Secrets, folder: Path, file: str | None, options: dict[str, str], lang: str | None
) -> Starlette:
    """The page, which opens `file` with its reading `options` and keeps uploads in `folder`.

    It starts in `lang`, or else in the browser's language.
    """
    for extension, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, extension)
    site = _Site(keys.token, DataSets(folder), jobs.RightOfWay(), file, options, lang)
    private = [
        Route("/words", site.words),
        Route("/open/upload", site.open_upload, methods=["POST"]),
        Route("/open/example", site.open_example, methods=["POST"]),
        Route("/open/given", site.open_given, methods=["POST"]),
        Route("/open/study", site.open_study, methods=["POST"]),
        Route("/hold/{key}", site.hold, methods=["POST"]),
        Route("/release/{key}", site.release, methods=["POST"]),
        Route("/views/{name}", site.view, methods=["POST"]),
        _file_route(example_path()),
        _file_route(resources.files("ridgelab.report.render") / "report.css"),
        Mount("/static", StaticFiles(directory=_HERE / "static")),
    ]
    return Starlette(
        routes=[Route("/", site.page), Mount(f"/{keys.token}", routes=private)],
        middleware=[Middleware(Guard, keys=keys, lang=lang or current_language())],
        exception_handlers={RidgelabError: site.refuse},
    )


def _file_route(resource: object) -> Route:
    path = Path(str(resource))
    return Route(f"/{path.name}", lambda request: FileResponse(path, headers=_MAY_BE_KEPT))


@dataclass(frozen=True)
class _Site:
    token: str
    data_sets: DataSets
    right_of_way: jobs.RightOfWay
    file: str | None
    options: dict[str, str]
    lang: str | None

    async def page(self, request: Request) -> Response:
        template = Template((_HERE / "page.html").read_text(encoding="utf-8"))
        given = "true" if self.file else "false"
        values = {"base": f"/{self.token}", "given": given, "limit": limits.MAX_UPLOAD_BYTES}
        return HTMLResponse(template.substitute(values, lang=self._language(request)))

    def words(self, request: Request) -> Response:
        with language(self._language(request)):
            return JSONResponse({"result": {"words": page_words(), "methods": methods.menu()}})

    async def open_upload(self, request: Request) -> Response:
        content = _body(request, limits.MAX_UPLOAD_BYTES, limits.upload_too_large)
        with language(self._language(request)):
            key = await self.data_sets.receive(request.query_params.get("name", ""), content)
        return await self._opened(key)

    async def open_example(self, request: Request) -> Response:
        key = self.data_sets.add(example_path(), example_path().name)
        return await self._opened(key, example=True)

    async def open_given(self, request: Request) -> Response:
        """The file that the command line named."""
        if self.file is None:
            raise HTTPException(404)
        with language(self._language(request)):
            path = Path(os.path.normpath(expanded(self.file).absolute()))
            key = self.data_sets.add(expanded(self.file).absolute(), path.name)
        return await self._opened(key, self.options)

    async def hold(self, request: Request) -> Response:
        self.data_sets.hold(request.path_params["key"])
        return JSONResponse({"result": None})

    async def release(self, request: Request) -> Response:
        self.data_sets.release(request.path_params["key"], for_good="for_good" in request.query_params)
        return JSONResponse({"result": None})

    async def open_study(self, request: Request) -> Response:
        text = text_in(await _content(request))
        choices = await run_in_threadpool(saved.choices_in, text, request.query_params.get("name", ""))
        return JSONResponse({"result": plain(choices)})

    async def view(self, request: Request) -> Response:
        if (view := VIEWS.get(request.path_params["name"])) is None:
            raise HTTPException(404)
        choices = Choices.parse(await _content(request))
        if view is VIEWS["fit"]:
            self.right_of_way.claim()
        work = Work(
            choices, self.data_sets[(choices.data or File()).key], self.data_sets.if_open(choices.new_rows)
        )
        lines = jobs.lines(partial(view, work), self._language(request), self.right_of_way)
        return StreamingResponse(lines, media_type="application/x-ndjson")

    async def refuse(self, request: Request, error: Exception) -> Response:
        assert isinstance(error, RidgelabError)
        with language(self._language(request)):
            return JSONResponse(refusal(error), 413 if isinstance(error, LimitError) else 400)

    async def _opened(
        self, key: str, options: dict[str, str] | None = None, *, example: bool = False
    ) -> Response:
        data = self.data_sets[key]
        file = File(key, data.name, await run_in_threadpool(data.fingerprint), example)
        return JSONResponse({"result": plain({"data": file, "options": options or {}})})

    def _language(self, request: Request) -> str:
        accepted = [
            each.strip()[:2].lower() for each in request.headers.get("accept-language", "").split(",")
        ]
        wanted = [request.query_params.get("lang"), self.lang, *accepted]
        return next((each for each in wanted if each in LANGUAGES), None) or current_language()


async def _content(request: Request) -> bytes:
    chunks = [chunk async for chunk in _body(request, limits.MAX_REQUEST_BYTES, limits.request_too_large)]
    return b"".join(chunks)


async def _body(request: Request, limit: int, too_large: Callable[[], LimitError]) -> AsyncIterator[bytes]:
    """The body as it arrives, refused as soon as it is known to pass `limit` bytes."""
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large()
    received = 0
    async for chunk in request.stream():
        received += len(chunk)
        if received > limit:
            raise too_large()
        yield chunk
