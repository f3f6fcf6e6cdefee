"""The `ridgelab` command."""

import atexit
import gc
import signal
import sys
from collections.abc import Sequence
from itertools import pairwise

from ridgelab.cli import console
from ridgelab.common.errors import RidgelabError
from ridgelab.common.i18n import LANGUAGES, _, language
from ridgelab.common.version import __version__

BAD_INPUT = 2
INTERRUPTED = 130

_OBJECTS_PER_COLLECTION = 200_000


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, by default the process's own, and give its exit status."""
    if arguments is None:
        _spare_the_collector()
        _unwind_when_terminated()
    words = list(sys.argv[1:] if arguments is None else arguments)
    console.prepare()
    with language(_language_asked(words)):
        try:
            _run(words)
        except RidgelabError as error:
            console.complain(error.message())
            return BAD_INPUT
        except MemoryError:
            console.complain(_("There is not enough memory. Use fewer terms, or close other programs."))
            return BAD_INPUT
        except KeyboardInterrupt:
            console.complain(_("Stopped."))
            return INTERRUPTED
        except BrokenPipeError:  # The reader, such as `head`, has all it wants.
            pass
    return 0


def _run(words: Sequence[str]) -> None:
    if "--version" in words:
        console.print_text(f"ridgelab {__version__}")
    elif not words or words[0] == "help" or {"--help", "-h", "--help-all"} & set(words):
        from ridgelab.cli.help import help_for

        console.print_text(help_for(words))
    else:
        from ridgelab.cli.usage import parsed_command

        parsed_command(words)()


def _spare_the_collector() -> None:
    """Imports make many lasting objects, and searching them for garbage would slow a short run."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)


def _unwind_when_terminated() -> None:
    """Exit through every `finally` on SIGTERM, or when the terminal closes, so that temporary files go."""
    for stop in (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)):
        if signal.getsignal(stop) == signal.SIG_DFL:  # `nohup` has it ignored.
            signal.signal(stop, lambda number, _frame: sys.exit(128 + number))


def _language_asked(words: Sequence[str]) -> str | None:
    """The value of --lang, found before parsing so that a usage error is in that language too."""
    pairs = {*words, *map("=".join, pairwise(words))}
    return next((lang for lang in LANGUAGES if f"--lang={lang}" in pairs), None)
