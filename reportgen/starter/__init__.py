"""`init`: a short, commented config that builds as it is."""
