"""Fits as JSON files, and back."""
