"""From code points to tokens, sentences, words and tags."""
