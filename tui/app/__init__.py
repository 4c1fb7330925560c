"""The Textual app. It holds the experiment and shows what the worker draws."""
