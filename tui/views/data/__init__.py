"""The Data view: a first look at a table."""
