"""The ids that every pointer network reserves."""

UNKNOWN, PADDING, START, STOP = range(4)
