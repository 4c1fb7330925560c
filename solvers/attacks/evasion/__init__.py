"""Evasion: the smallest change to an input that makes a classifier get it wrong."""
