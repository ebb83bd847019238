"""From a scored lattice to a selection: under a ratio, a hard limit, or a limit for each cue."""
