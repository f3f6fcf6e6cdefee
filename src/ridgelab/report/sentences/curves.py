from ridgelab.report.wording import family_name as family_name
