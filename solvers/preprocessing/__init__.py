"""From a caller's arrays to the design matrix that a solver trains on."""
