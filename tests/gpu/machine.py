"""What these tests can run on. Importing this makes the simulator ready, if it was chosen."""

import pytest

pytest.importorskip("numba_cuda")

from numba import config

from reducer.model import devices, large
from reducer.pointer import devices as pointer_devices

SIMULATED = bool(config.ENABLE_CUDASIM)
needs_cuda = pytest.mark.skipif(not devices.has_gpu(), reason="needs a GPU or the simulator")
needs_gpu = pytest.mark.skipif(not devices.has_gpu() or SIMULATED, reason="needs a GPU")
only_simulated = pytest.mark.skipif(not SIMULATED, reason="runs in the simulator's process")
not_simulated = pytest.mark.skipif(SIMULATED, reason="runs outside the simulator")

if SIMULATED:
    from native.cuda.transformer import Transformer
    from tests.gpu import simulator

    simulator.complete()
    large.TRIAL_WORDS, pointer_devices.TRIAL_LENGTHS, Transformer.MOST_SUBWORDS = (2,), (2,), 600
