"""Statistics that know nothing of findings."""
