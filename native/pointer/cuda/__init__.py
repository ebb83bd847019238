"""The CUDA back end of the pointer network (extra `cuda`)."""
