"""What every other package uses: rows, errors, declared parameters and number formats."""
