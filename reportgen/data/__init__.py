"""Files and queries to one typed table."""
