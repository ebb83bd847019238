"""The files that KenLM reads and writes."""
