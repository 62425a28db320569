"""Every number that a report states, as a comparison between predictions."""
