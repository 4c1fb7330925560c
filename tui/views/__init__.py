"""The panes of the app and the report. They go by a model's capabilities, never by its name."""
