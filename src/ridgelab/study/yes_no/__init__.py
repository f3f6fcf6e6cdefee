"""The study of a response that is a yes or a no."""
