"""The model pane: weights, support vectors, a tree, class densities or ensemble members."""
