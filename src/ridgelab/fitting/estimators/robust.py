from ridgelab.fitting.estimators.ols import RobustErrors as RobustErrors
