"""Least squares and the biased estimators, one to a file."""
