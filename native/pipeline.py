"""Numba's compiler and cache, without needless work. These are its private methods, so its version is bounded."""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys


class _KernelCode(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Not one by one, since the whole module is optimised next."""
        module.data_layout = self._codegen._data_layout


class _StepCode(_KernelCode):
    """It is optimised and made into machine code as part of each kernel that calls it, and never runs alone."""

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class KernelCompiler(Compiler):
    code = _KernelCode

    def define_pipelines(self) -> list[Any]:
        self.state.library = self.code(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        self.state.library.enable_object_caching()
        return super().define_pipelines()


class StepCompiler(KernelCompiler):
    code = _StepCode


def load_cached(cache: Any, signature: Any, context: Any) -> Any:
    """Numba's own would first import all that it can compile, SciPy too, which is a third of a short run."""
    rtsys.initialize(context)
    with cache._guard_against_spurious_io_errors():
        return cache._load_overload(signature, context)
