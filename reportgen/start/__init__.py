"""Ways to start with no config: a starter one written from the data, or a model fitted elsewhere."""
