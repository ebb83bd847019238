import importlib

import pytest


@pytest.fixture
def race_checks(monkeypatch):
    from tests.gpu.machine import SIMULATED

    if SIMULATED:
        from tests.gpu import races

        races.watch(monkeypatch)


@pytest.fixture
def full_size_blocks():
    from native.cuda import dense, geometry, packing, products, tile
    from native.pointer.cuda import attention, backend, projection

    def rebuild(shapes):
        if shapes is not geometry.SHAPES:
            geometry.SHAPES = shapes
            for module in tile, packing, dense, products, attention, projection, backend:
                importlib.reload(module)

    before = geometry.SHAPES
    rebuild(geometry.ON_DEVICE)
    yield
    rebuild(before)
