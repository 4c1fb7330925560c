"""The pictures of the attack studies."""
