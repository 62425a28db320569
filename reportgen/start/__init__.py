"""A report on a model that was fitted elsewhere."""
