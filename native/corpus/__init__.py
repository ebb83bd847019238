"""Kernels over pairs of texts: filtering and splitting them, and measuring their overlap."""
