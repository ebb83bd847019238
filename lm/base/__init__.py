"""Plumbing that `lm` and `reducer` share: the file writer, the thread pool, batching and the saved-model form."""
