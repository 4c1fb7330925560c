"""The plots and the table of a study."""
