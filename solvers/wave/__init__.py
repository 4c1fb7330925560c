"""y = amplitude·sin(frequency·x): two weights, and an objective with many local minima."""
