"""A fit and the work around it: tuning, selection, diagnosis, resampling, prediction and saving."""
