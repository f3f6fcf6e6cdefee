from ridgelab.report.wording import TEST_NAMES as TEST_NAMES
