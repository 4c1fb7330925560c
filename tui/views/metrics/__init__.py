"""The panes that evaluate predictions: scores, ROC and precision-recall curves, and residuals."""
