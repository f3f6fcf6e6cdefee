"""The command that opens the local web page."""

from typing import Annotated

from cyclopts import Parameter

from ridgelab.cli import console
from ridgelab.common.errors import Option, OptionError, check_language
from ridgelab.common.i18n import N_, _


def serve(
    file: Annotated[str | None, Parameter(help=N_("A data file for the page to open at once."))] = None,
    /,
    *,
    port: Annotated[int, Parameter(help=N_("The port to listen on. With 0, any free one."))] = 0,
    no_browser: Annotated[bool, Parameter(help=N_("Only print the address."))] = False,
    sheet: Annotated[str | None, Parameter(help=N_("FILE's sheet, by name or by position from 1."))] = None,
    encoding: Annotated[str | None, Parameter(help=N_("FILE's encoding, such as gb18030 or cp932."))] = None,
    lang: Annotated[str | None, Parameter(help=N_("en, zh or ja. By default, the browser's."))] = None,
) -> None:
    """A web page, private to this computer, for doing the whole study and choosing k by eye.

    ```
    ridgelab serve
    ridgelab serve data.xlsx --sheet 2 --lang zh
    ```
    """
    from ridgelab.web import server

    check_language(lang)
    options = {name: value for name, value in (("sheet", sheet), ("encoding", encoding)) if value is not None}
    if options and file is None:
        template = N_("{option} needs a file. Name one, or leave the option out.")
        raise OptionError("option_unused", template, option=Option(next(iter(options))))
    server.serve(file, options, port, lang=lang, browser=not no_browser, announce=_announce)


def _announce(address: str) -> None:
    console.print_text(address)
    console.tell(_("The page is at this address. Press Ctrl-C here to stop it."))
