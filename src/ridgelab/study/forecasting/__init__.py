"""Forecasts under scenarios: from a table of growth rates or of future values to paths with intervals."""
