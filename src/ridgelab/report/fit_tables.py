from ridgelab.report.fit import anova_table as anova_table
from ridgelab.report.fit import canonical_table as canonical_table
from ridgelab.report.fit import coefficient as coefficient
from ridgelab.report.fit import coefficient_table as coefficient_table
from ridgelab.report.fit import raw_equation as raw_equation
from ridgelab.report.fit import summary_table as summary_table
from ridgelab.report.fit import test_tables as test_tables
