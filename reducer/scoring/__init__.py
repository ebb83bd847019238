"""From a task to its lattice: a file for each scorer, and the networks that they run."""
