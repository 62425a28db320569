"""One small adapter per family, each returning the same `Fit`."""
