from ridgelab.data.dates import first_days as first_days
from ridgelab.data.moments import CODINGS as CODINGS
from ridgelab.data.moments import COUNTS as COUNTS
from ridgelab.data.moments import part_of_year as part_of_year
from ridgelab.data.moments import read_moments as read_moments
