"""Parting prose, which may be cut, from everything else, and putting the two together again."""
