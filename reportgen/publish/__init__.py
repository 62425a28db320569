"""Puts a finished report in its folder, whole or not at all."""
