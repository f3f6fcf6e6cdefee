from ridgelab.fitting.diagnostics.residuals import FitWithRows as FitWithRows
from ridgelab.fitting.diagnostics.residuals import with_rows as with_rows
