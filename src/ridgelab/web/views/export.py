"""What the user takes away: reports, the saved fit, and the code that gives them again."""

import base64
from pathlib import PurePath

from ridgelab import output
from ridgelab.report.look import Look
from ridgelab.report.reproduce import writing
from ridgelab.result import Result
from ridgelab.web.work import Work


def report(extension: str, work: Work) -> object:
    return download(work, f"report{extension}", work.study, work.look)


def saved_fit(work: Work) -> object:
    return download(work, "fit.json", work.study.fit)


def download(work: Work, ending: str, result: Result, look: Look | None = None) -> object:
    name = file_name(work, ending)
    content, _beside = output.encode(result, PurePath(name).suffix, look=look)
    return {"name": name, "base64": base64.b64encode(content).decode()}


def file_name(work: Work, ending: str) -> str:
    return f"{PurePath(work.data.name).stem}-{ending}"


def code(work: Work) -> object:
    study, target = work.study, file_name(work, "report.docx")
    command, python = writing(study.model, "analyze", study.options.keywords, target, work.look)
    return {"command": command, "python": python}
