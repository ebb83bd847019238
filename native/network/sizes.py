"""The network's sizes, fixed so that the kernels compile to whole vectors."""

EMBEDDING = 64
HIDDEN = 64
LAYERS = 2
ARC_WIDTH = 32
GAPS = 24  # longer cuts share the last gap vector
