"""Sections, paragraphs, tables and charts as plain data that every format renders."""
