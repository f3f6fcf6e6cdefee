"""What the user takes away: reports, the saved fit, and the code that gives them again."""

import base64
from pathlib import PurePath

from ridgelab.common.result import Result
from ridgelab.report import output
from ridgelab.report.look import Look
from ridgelab.report.reproduce import code_to_write
from ridgelab.web.scenarios import as_csv
from ridgelab.web.work import Work


def report(extension: str, work: Work) -> object:
    return download(work, f"report{extension}", work.with_forecast, work.look)


def saved_fit(work: Work, with_rows: bool = False) -> object:
    return download(work, "fit.json", work.study.fit, with_rows=with_rows)


def scenarios_file(work: Work) -> object:
    return _file(work.file_name("scenarios.csv"), as_csv(work.choices.scenarios))


def download(
    work: Work, ending: str, result: Result, look: Look | None = None, with_rows: bool = False
) -> object:
    extension = PurePath(ending).suffix
    content, _beside = output.encode(result, extension, look=look, with_rows=with_rows)
    return _file(work.file_name(ending), content) | {"note": output.disclosure(result, extension, with_rows)}


def _file(name: str, content: bytes) -> dict[str, str]:
    return {"name": name, "base64": base64.b64encode(content).decode()}


def code(work: Work) -> object:
    study = work.with_forecast
    options = study.options.keywords
    if "scenarios" in options:
        options["scenarios"] = options["scenarios"].origin.name
    return code_to_write(study.model, "analyze", options, work.file_name("report.docx"), work.look)
