from ridgelab.fitting.diagnostics.pairwise import Descriptive as Descriptive
from ridgelab.fitting.diagnostics.pairwise import Pair as Pair
