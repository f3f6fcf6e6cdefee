from ridgelab.report.document import PLAIN_NUMBER as PLAIN_NUMBER
from ridgelab.report.document import BatchedRows as BatchedRows
