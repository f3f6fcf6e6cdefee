"""Choosing terms, and the estimators that wrap another to do so."""
