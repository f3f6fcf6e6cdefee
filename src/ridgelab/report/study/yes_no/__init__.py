"""The sections of the chapter that are particular to a yes or a no."""
