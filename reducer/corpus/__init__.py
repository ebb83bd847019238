"""Users' files in, and results out: finding, decoding and parsing them, and running a job over them in order."""
