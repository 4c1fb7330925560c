"""fitscope's models as scikit-learn estimators. No other module imports scikit-learn."""
