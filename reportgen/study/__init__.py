"""The stages from a table to findings, run for every model of a config."""
