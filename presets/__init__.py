"""What to run: experiments, data sets, tables, the built-in presets and the lessons."""
