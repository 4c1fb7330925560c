"""The solver contract, its optional capabilities, and how solvers are declared and chosen."""
