"""Making the learned scores: labels, a large teacher, and the small network distilled from it."""
