"""What the data say about a model: correlations, collinearity and residuals."""
