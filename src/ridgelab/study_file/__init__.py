"""A study as one record of options, and that record as a file."""
