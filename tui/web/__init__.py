"""The server that brings the app to a browser."""
