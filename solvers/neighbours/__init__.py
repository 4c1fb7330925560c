"""k nearest neighbours, for classification and regression. Start with `index.py`."""
