"""Constraints that keep a reduction true and tidy."""
