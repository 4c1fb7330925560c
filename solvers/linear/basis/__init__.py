"""A change of basis that makes a linear model well conditioned, whatever its terms' offsets."""
