from ridgelab.report.study.accuracy import forecasts as forecasts
