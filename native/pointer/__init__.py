"""The pointer network and its beam search, over a CPU and a CUDA back end."""
