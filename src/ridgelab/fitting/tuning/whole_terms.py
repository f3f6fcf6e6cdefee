from ridgelab.fitting.tuning.readings import own_r_squared as own_r_squared
from ridgelab.fitting.tuning.readings import term_p_values as term_p_values
