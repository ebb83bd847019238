"""Comparing reducers: by ROUGE against references, and by people who judge them blind."""
