"""Choosing the words to keep: arc scores, constraints and the Viterbi search."""
