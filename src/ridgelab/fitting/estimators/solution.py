from ridgelab.fitting.estimators.estimator import Solution as Solution
