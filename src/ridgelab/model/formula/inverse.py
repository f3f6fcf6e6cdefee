from ridgelab.model.formula.functions import Undo as Undo
from ridgelab.model.formula.functions import inverse_of as inverse_of
