"""What a text's sentences are worth, and which of them need which."""
