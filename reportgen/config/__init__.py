"""YAML to a validated, frozen config."""
