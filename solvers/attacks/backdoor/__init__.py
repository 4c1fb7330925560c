"""Backdoors: poisoned rows teach the model to give one class to any input with a trigger."""
