"""From text to sentences, words and tags, and back."""
