from ridgelab.findings.collinearity import SteadierFit
from ridgelab.report.phrases import Names
from ridgelab.report.wording import sentence


def errors_of_prediction(found: SteadierFit) -> str:
    return sentence(found, Names(), found.errors_of_prediction())
