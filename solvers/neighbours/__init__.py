"""k nearest neighbours, for classification and regression. Start with `search.py`."""
