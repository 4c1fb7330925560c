"""Kernel support vector machines for classification and regression. Start with `smo.py`."""
