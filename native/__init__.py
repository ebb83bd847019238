"""Numba kernels over arrays: no strings, no files."""
