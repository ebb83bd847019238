"""The network's sizes, fixed so that the kernels compile to whole vectors."""

EMBEDDING = 64
HIDDEN = 64
LAYERS = 2
ARC_WIDTH = 32
GAPS = 24  # longer cuts share the last gap vector
HAZARDS = 3  # of broken grammar, of a changed meaning, and of missing the point
DELETED_WEIGHT = 0.15  # of the sum over the words that a cut deletes
