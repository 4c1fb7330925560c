"""The compiled helpers of `growth.py` and of a finished tree, and the records that they share."""
