"""What a model says of whole rows: their scores, their totals under a change, and how accurate those are."""
