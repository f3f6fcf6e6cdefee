"""Predicting new rows, and saving a fit so that it can do so later."""
