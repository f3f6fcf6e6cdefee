from ridgelab.findings.prediction import ConditionSaved as ConditionSaved
from ridgelab.findings.prediction import ResponsesListed as ResponsesListed
from ridgelab.findings.prediction import SeriesEndSaved as SeriesEndSaved
from ridgelab.findings.prediction import UnitsInTerms as UnitsInTerms
from ridgelab.findings.prediction import UnitsSaved as UnitsSaved
from ridgelab.findings.prediction import UnitsWithheld as UnitsWithheld
