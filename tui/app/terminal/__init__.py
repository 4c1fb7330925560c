"""The terminal itself: reading its input, and giving it back to the shell on Ctrl-Z."""
