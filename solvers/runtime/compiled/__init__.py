"""What all kernels share. Importing this imports Numba, so declarations never do."""

from .jit import FAST, kernel

__all__ = ["FAST", "kernel"]
