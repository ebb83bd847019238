"""Kernels that count, smooth, read, write and query n-grams."""
