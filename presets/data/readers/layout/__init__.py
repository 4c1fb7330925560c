"""Where a table lies among the records of a file: its header, its row names and its footer."""
