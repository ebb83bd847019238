"""The CPU back end of the pointer network."""
