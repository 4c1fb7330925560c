"""The formats that name and type their own columns, and those that are refused by name."""
