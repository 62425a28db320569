"""One run of a config: what is built, whether it may be published, and whether it needs building at all."""
