"""From a model to a fit: estimators, their tuning and diagnosis, resampling, prediction and saved fits."""
