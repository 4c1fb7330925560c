"""What the app knows, apart from any widget: the experiment, its run and the worker."""
