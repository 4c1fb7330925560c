"""How work runs: threads, pausing, the solver's clock and compiled kernels."""
