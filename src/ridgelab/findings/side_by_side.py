from ridgelab.findings.comparing import FitsOnOtherRows as FitsOnOtherRows
from ridgelab.findings.comparing import VerdictDiffers as VerdictDiffers
from ridgelab.findings.model import RowsOfOtherModels as RowsOfOtherModels
