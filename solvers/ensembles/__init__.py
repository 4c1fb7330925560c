"""Voting, bagging, random forests, AdaBoost and gradient boosting."""
