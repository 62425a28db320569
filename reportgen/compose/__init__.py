"""Findings and their sentences, arranged into a `Document` for each template."""
