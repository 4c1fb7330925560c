"""The squared loss of a linear model, which has a closed form and needs only the Gram matrix."""
