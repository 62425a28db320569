"""Formulas and expressions as trees. Nothing here runs a user's text or loads a numeric library."""
