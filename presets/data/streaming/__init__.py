"""`data.stream`: training on a file that is never in memory all at once."""
