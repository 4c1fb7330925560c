"""The parts of the main screen. Each shows what it is given, and posts what the user does."""
