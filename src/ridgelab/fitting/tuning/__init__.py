"""Rules that choose k from a model, and the cross-validation that some of them need."""
