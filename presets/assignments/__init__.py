"""Assignments: presets that fix some settings and state a goal, and their grading."""
