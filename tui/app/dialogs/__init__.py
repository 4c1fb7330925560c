"""Modal screens. Each closes on escape, and shows an invalid answer's error without closing."""
