"""The Model view: weights, a tree, members, support vectors, densities or neighbours."""
