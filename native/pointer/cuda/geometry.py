"""The shapes of thread blocks. The simulator starts a Python thread for each GPU thread, so there they are tiny."""

from numba import config

# A matrix product's block has SIDE x SIDE threads. Attention's has TEAMS teams of TEAM threads, a team to a position.
# A block that picks a row's best words has PICKERS threads, and every other kernel's has THREADS.
ON_DEVICE = {"SIDE": 16, "TEAM": 8, "TEAMS": 16, "PICKERS": 32, "THREADS": 64}
SHAPES = dict.fromkeys(ON_DEVICE, 2) if config.ENABLE_CUDASIM else ON_DEVICE
