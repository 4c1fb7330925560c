"""The multilayer perceptron, as an objective for any gradient optimizer or L-BFGS.

Start with `backpropagation.py`, which has the forward and the backward pass.
"""
