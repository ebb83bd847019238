"""Topic words and their significance."""
