"""Cross-validation, comparison, the bootstrap and simulation. Each takes any estimator."""
