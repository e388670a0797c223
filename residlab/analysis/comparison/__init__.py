"""Whether one model's predictions are better or worse than another's, and where."""
