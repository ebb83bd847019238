"""The small network that scores deletions."""
