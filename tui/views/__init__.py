"""The panes of the app and the report. Each is chosen by what a model holds, never by its name."""
