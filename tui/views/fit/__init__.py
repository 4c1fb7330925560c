"""The fit pane: the model's predictions, drawn among the data."""
