"""What a careful analyst would warn of. No check changes a model."""
