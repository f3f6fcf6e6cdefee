from ridgelab.fitting.resampling.compare import Methods as Methods
from ridgelab.fitting.resampling.compare import lineup as lineup
from ridgelab.fitting.resampling.compare import method_of as method_of
from ridgelab.fitting.resampling.compare import named as named
