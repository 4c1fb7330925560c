"""Studies of whether a fit generalises. Each works for any registered model."""
