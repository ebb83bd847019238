"""Arrays as bare pointers, for kernels that pass them from step to step.

Numba hands an array over as seven values, and tests each index for a sign. A pointer compiles in far less time and runs
faster, but has no length, and a negative index does not count from the end.
"""

from typing import Any

from numba import extending, types
from numba.core import cgutils

# Callers leave out an intrinsic's first argument, which its type hints do not allow for.
intrinsic: Any = extending.intrinsic


def _is_plain(kind: Any) -> bool:
    """Numba cannot read a boolean through a pointer."""
    return isinstance(kind, types.Array) and kind.layout == "C" and kind.dtype != types.boolean


@intrinsic
def pointer(typing: Any, array: Any) -> Any:
    """The start of an array, which something else must keep alive. Its indices are flat."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return (types.CPointer(array.dtype)(array), build) if _is_plain(array) else None


@intrinsic
def pointers(typing: Any, arrays: Any) -> Any:
    """The same for each member of a named tuple."""
    kind = types.BaseTuple.from_types([types.CPointer(array.dtype) for array in arrays], arrays.instance_class)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        members = zip(arrays, cgutils.unpack_tuple(builder, args[0]), strict=True)
        starts = [context.make_array(array)(context, builder, member).data for array, member in members]
        return context.make_tuple(builder, kind, starts)

    return (kind(arrays), build) if all(map(_is_plain, arrays)) else None
