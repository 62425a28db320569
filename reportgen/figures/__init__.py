"""A chart to SVG, PDF or PNG."""
