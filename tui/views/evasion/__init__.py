"""The evasion attack that a learner makes by hand, on a point of the fit or on an image."""
