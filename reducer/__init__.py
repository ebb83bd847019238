"""Shorten Vietnamese sentences."""
