"""The commands that use a saved fit, run SPSS syntax, or open the web page."""

from typing import Annotated

from cyclopts import Parameter

import ridgelab as rl
from ridgelab.cli import console
from ridgelab.cli.inputs import File, Filtered, Level, Reading
from ridgelab.cli.outputs import Output
from ridgelab.common.errors import Option, OptionError, check_language
from ridgelab.common.i18n import N_, _

_SavedFit = Annotated[str, Parameter(help=N_("A fit that --save wrote."))]


def predict(
    fit: _SavedFit,
    file: File,
    /,
    *,
    level: Level = 0.95,
    weights: Annotated[
        str | None, Parameter(help=N_("The column of the new rows' weights, if not named as in the fit."))
    ] = None,
    data: Filtered = Filtered(),
    out: Output = Output(),
) -> None:
    """Predictions for new rows from a saved fit, with intervals. Columns are matched by name.

    ```
    ridgelab ridge data.csv "y ~ . - year" --save fit.json
    ridgelab predict fit.json new.csv -o predictions.xlsx
    ```
    """
    out.run(
        lambda: rl.predict(fit, file, level=level, weights=weights, **data.keywords()),
        fit,
        file,
    )


def forecast(
    fit: _SavedFit,
    scenarios: Annotated[str, Parameter(help=N_("A table of growth rates, or of future values."))],
    /,
    *,
    level: Level = 0.95,
    holds: Annotated[
        str | None, Parameter(help=N_("What the table's bare numbers are: fractions, percents or values."))
    ] = None,
    anchor: Annotated[
        str,
        Parameter(
            help=N_(
                "With last, forecasts add the last residual. With none, they are the equation's own values."
            )
        ),
    ] = "last",
    data: Reading = Reading(),
    out: Output = Output(),
) -> None:
    """Paths under scenarios from a saved fit, in original units, with intervals and peaks.

    The table has the columns scenario, from and to, and one for each variable with its yearly growth.

    ```
    ridgelab ridge data.csv "y ~ . - year" --save fit.json
    ridgelab forecast fit.json scenarios.xlsx -o forecasts.docx
    ```
    """
    out.run(
        lambda: rl.forecast(fit, scenarios, level=level, holds=holds, anchor=anchor, **data.keywords()),
        fit,
        scenarios,
    )


def spss(
    script: Annotated[str, Parameter(help=N_("The file of SPSS syntax."))],
    /,
    *,
    data: Annotated[str | None, Parameter(help=N_("The data, in place of the script's GET FILE."))] = None,
    script_encoding: Annotated[
        str | None, Parameter(help=N_("The script's encoding, such as cp932."))
    ] = None,
    reading: Filtered = Filtered(),
    out: Output = Output(),
) -> None:
    """Run SPSS syntax: RIDGEREG, REGRESSION, CORRELATIONS, CURVEFIT, NLR and the data commands around them.

    ```
    ridgelab spss study.sps
    ridgelab spss study.sps --data data.xlsx -o report.docx
    ```
    """
    out.run(
        lambda: rl.spss(script, data, script_encoding=script_encoding, **reading.keywords()),
        script,
        *([] if data is None else [data]),
    )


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
