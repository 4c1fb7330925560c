"""Logistic and softmax regression on large tables: compiled passes and truncated Newton steps."""
