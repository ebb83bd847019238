"""From articles to pairs, and from pairs to a pointer network."""
