"""Which model answers which question, and the one comparison that each finding quotes. Plain data, with no prose."""
