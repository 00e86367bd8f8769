"""Full-text search for pull requests."""
