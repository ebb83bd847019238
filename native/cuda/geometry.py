"""The shapes of thread blocks. The simulator starts a Python thread for each GPU thread, so there they are tiny."""

from numba import config

ON_DEVICE = {
    "SIDE": 16,  # a float32 product's block has SIDE x SIDE threads
    "WARPS_ACROSS": 2,  # and that of a product of bytes, so many warps
    "WARPS_DOWN": 4,
    "ROW_TEAMS": 16,  # teams of lanes, each with a row of the large network
    "TEAMS": 16,  # the pointer's attention has TEAMS teams of TEAM threads, a team to a position
    "TEAM": 8,
    "PICKERS": 32,  # threads that pick a row's best words
    "THREADS": 64,  # in any other block
}
SHAPES = dict.fromkeys(ON_DEVICE, 2) if config.ENABLE_CUDASIM else ON_DEVICE
