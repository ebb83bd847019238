"""Showing what was cut: in the terminal, and on a page."""
