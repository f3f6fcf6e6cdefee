from ridgelab.model.formula.design import Feature as Feature
from ridgelab.model.formula.design import Part as Part
from ridgelab.model.formula.design import identity as identity
from ridgelab.model.formula.design import term_name as term_name
