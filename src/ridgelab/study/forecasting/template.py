from ridgelab.study.forecasting.scenarios import template as template
