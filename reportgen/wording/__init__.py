"""Findings to sentences and formatted numbers."""
