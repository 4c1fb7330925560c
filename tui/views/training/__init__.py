"""The panes that show how training proceeds: loss curves, the objective's surface and Explain."""
