from ridgelab.data.cells import as_ascii as as_ascii
from ridgelab.data.cells import folded as folded
from ridgelab.data.cells import level_key as level_key
