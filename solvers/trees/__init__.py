"""Decision trees. The algorithm is in `growth.py`, and the ensembles share its `TreeBuilder`."""
