"""The text that a headless run prints, and the plots that it writes."""
