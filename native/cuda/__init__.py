"""What runs on an NVIDIA GPU (extra `cuda`): the layers that the networks share, and the large network."""
