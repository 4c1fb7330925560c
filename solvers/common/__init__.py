"""The types that every other package uses: data, errors, parameters and number formats."""
