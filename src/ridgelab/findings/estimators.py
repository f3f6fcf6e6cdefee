from ridgelab.findings.fit import ConditionalErrors as ConditionalErrors
from ridgelab.findings.fit import DClipped as DClipped
from ridgelab.findings.fit import DOutsideRange as DOutsideRange
from ridgelab.findings.fit import NoStandardErrors as NoStandardErrors
from ridgelab.findings.fit import NoVectorDropped as NoVectorDropped
from ridgelab.findings.fit import ShrunkToZero as ShrunkToZero
from ridgelab.findings.fit import SteinTooFewTerms as SteinTooFewTerms
from ridgelab.findings.fit import TiedComponents as TiedComponents
