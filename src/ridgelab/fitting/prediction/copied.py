from ridgelab.fitting.prediction.new_rows import Values as Values
from ridgelab.fitting.prediction.new_rows import copied_columns as copied_columns
