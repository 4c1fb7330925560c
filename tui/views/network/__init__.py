"""A network as a diagram of its neurons and edges."""
