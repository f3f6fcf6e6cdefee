from ridgelab.model.formula.tree import number_text as number_text
from ridgelab.model.formula.tree import quoted as quoted
from ridgelab.model.formula.tree import to_text as to_text
