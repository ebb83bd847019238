"""Estimating a model from text, in bounded memory: count, smooth, write."""
