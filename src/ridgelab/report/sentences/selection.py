from ridgelab.findings.selection import TermDropped
from ridgelab.report.phrases import Names
from ridgelab.report.wording import sentence


def reason_for_drop(found: TermDropped, names: Names) -> str:
    return sentence(found, names, found.grounds())
