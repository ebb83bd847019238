"""The command line's options and plumbing. Nothing here imports numpy, so that `--help` is quick."""
