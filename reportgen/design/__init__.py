"""A formula and a table to a sample, its variables and its design matrix."""
