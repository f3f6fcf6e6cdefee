"""Least squares for any expression with parameters, and the curve families of one predictor."""
