"""Whole commands over a corpus: what is done to each batch, the workers that do it, and the summary."""
