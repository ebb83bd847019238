"""The ways of reducing, a file each."""
