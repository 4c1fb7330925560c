"""The formats that name their own columns and give them types."""
