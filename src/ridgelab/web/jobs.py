"""Work done in a thread, and sent as lines of JSON: any progress, then one result or error."""

import asyncio
import json
import logging
import threading
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress

from ridgelab.common import progress
from ridgelab.common.errors import RidgelabError
from ridgelab.common.i18n import _, language
from ridgelab.common.result import plain
from ridgelab.web.messages import on_the_page, refusal

_SECONDS_BETWEEN_REPORTS = 0.2
_SECONDS_OF_WAY = 0.25

Message = Mapping[str, object]


class _Abandoned(BaseException):
    """Nobody is waiting for the answer any more."""


class RightOfWay:
    """Makes long work pause while k is being dragged, which leaves the processor to the drag."""

    def __init__(self) -> None:
        self._until = 0.0

    def claim(self) -> None:
        self._until = time.monotonic() + _SECONDS_OF_WAY

    def give(self) -> None:
        while (left := self._until - time.monotonic()) > 0:
            time.sleep(left)


async def lines(work: Callable[[], object], lang: str, right_of_way: RightOfWay) -> AsyncIterator[bytes]:
    """Run `work`. If the page stops listening, the work stops at its next report of progress."""
    job = _Job(work, lang, right_of_way)
    threading.Thread(target=job.run, daemon=True).start()
    try:
        while not (await asyncio.wait([job.answer], timeout=_SECONDS_BETWEEN_REPORTS))[0]:
            job.long = True
            yield _line({"progress": job.progress})
        yield job.answer.result()
    finally:
        job.abandoned = True


class _Job:
    def __init__(self, work: Callable[[], object], lang: str, right_of_way: RightOfWay) -> None:
        self.answer: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self.progress: Message | None = None
        self.abandoned = False
        self.long = False
        self._right_of_way = right_of_way
        self._pace = progress.Pace()
        self._work = work
        self._lang = lang

    def run(self) -> None:
        with language(self._lang), on_the_page(), progress.listening(self._listen):
            answer = _line(self._outcome())
            with suppress(RuntimeError):  # The server has stopped, and its loop is closed.
                self.answer.get_loop().call_soon_threadsafe(self.answer.set_result, answer)

    def _outcome(self) -> Message:
        try:
            return {"result": plain(self._work())}
        except RidgelabError as error:
            return refusal(error)
        except MemoryError:
            message = _("There is not enough memory. Use fewer terms, or close other programs.")
        except KeyboardInterrupt:  # polars passes Ctrl-C on to the thread that is reading.
            message = _("Stopped.")
        except BaseException:  # Neither `_Abandoned` nor a panic in Rust is an Exception.
            if not self.abandoned:  # Its file may have been closed, or the process may be ending.
                logging.getLogger(__name__).exception("")
            message = _("This step failed through a fault in ridgelab. The terminal shows the details.")
        return {"error": {"code": "failed", "message": message, "options": []}}

    def _listen(self, task: str, done: float, total: float | None) -> None:
        if self.long:
            self._right_of_way.give()
        if self.abandoned:
            raise _Abandoned
        share = done / total if total else None
        outlook = self._pace.outlook(task, done, total)
        self.progress = None if share == 1 else {"task": outlook or _(task), "share": share}


def _line(message: Message) -> bytes:
    return json.dumps(message, allow_nan=False).encode() + b"\n"
