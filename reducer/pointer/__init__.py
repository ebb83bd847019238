"""Pointer-generator networks (See, Liu and Manning 2017): importing checkpoints and decoding them."""
