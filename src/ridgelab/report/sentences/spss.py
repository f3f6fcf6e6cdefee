from ridgelab.report.wording import group_name as group_name
