"""The panes for data whose features are the pixels of an image."""
