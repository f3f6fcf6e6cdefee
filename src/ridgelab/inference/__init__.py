"""Tests, standard errors and intervals that hold for rows in time, in groups, or of unequal variance."""
