"""Poisoning: changes to the training rows that make the model worse."""
