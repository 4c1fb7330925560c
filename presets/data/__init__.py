"""The rows of an experiment: built-in data sets, users' tables, and the columns chosen."""
