"""Reads the pickles inside a PyTorch checkpoint as plain data.

`pickle.Unpickler` is not used: even with its imports restricted, a few crafted bytes make it allocate gigabytes or
overflow the C stack. Here `pickletools` parses the opcodes, and only those that build plain data have any effect.
"""

import pickletools
from dataclasses import dataclass
from itertools import islice
from typing import Any

from lm.errors import InputError

# A checkpoint with its optimizer takes about 3,000.
MAX_OPCODES = 300_000

_STORAGE_TYPES = {
    "torch.FloatStorage": "<f4",
    "torch.DoubleStorage": "<f8",
    "torch.HalfStorage": "<f2",
    "torch.LongStorage": "<i8",
    "torch.IntStorage": "<i4",
}
_TENSOR_BUILDERS = {"torch._utils._rebuild_tensor", "torch._utils._rebuild_tensor_v2"}
_ORDERED_DICT = "collections.OrderedDict"

_NUMBERS = {"INT", "BININT", "BININT1", "BININT2", "LONG1", "BINFLOAT"}
_STRINGS = {"BINUNICODE", "SHORT_BINUNICODE", "BINSTRING", "SHORT_BINSTRING"}
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}


@dataclass(frozen=True)
class Storage:
    """A declared run of elements, whose bytes lie elsewhere in the file."""

    key: str
    dtype: str
    count: int
    view_start: int


@dataclass(frozen=True)
class Tensor:
    """A declared view of a storage. All the numbers count elements."""

    storage: Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


@dataclass(frozen=True)
class _Global:
    name: str


class Unpickler:
    """Reads pickles one after another from a stream, noting every storage that they declare."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.storages: dict[str, Storage] = {}

    def load(self) -> Any:
        self._stack: list[Any] = []
        self._marked: list[list[Any]] = []
        self._memo: dict[int, Any] = {}
        try:
            for opcode, argument, _ in islice(pickletools.genops(self._stream), MAX_OPCODES):
                if opcode.name == "STOP":
                    return self._stack.pop()
                self._apply(opcode.name, argument)
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            raise InputError("its pickle is damaged or cut short") from error
        raise InputError(f"its pickle has over {MAX_OPCODES:,} instructions, far more than a checkpoint needs")

    def _apply(self, opcode: str, argument: Any) -> None:
        stack = self._stack
        match opcode:
            case "PROTO" | "FRAME":
                pass
            case _ if opcode in _NUMBERS or opcode in _STRINGS:
                stack.append(argument)
            case _ if opcode in _CONSTANTS:
                stack.append(_CONSTANTS[opcode])
            case "EMPTY_LIST":
                stack.append([])
            case "EMPTY_DICT":
                stack.append({})
            case "MARK":
                self._marked.append(stack)
                self._stack = []
            case "TUPLE":
                self._stack = self._marked.pop()
                self._stack.append(tuple(stack))
            case "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(tuple(self._pop(int(opcode[-1]))))
            case "APPEND":
                stack[-2].append(stack.pop())
            case "APPENDS":
                self._stack = self._marked.pop()
                self._stack[-1].extend(stack)
            case "SETITEM":
                pair = self._pop(2)
                stack[-1].update(_dictionary([pair]))
            case "SETITEMS":
                self._stack = self._marked.pop()
                self._stack[-1].update(_dictionary(list(zip(stack[::2], stack[1::2], strict=True))))
            case "BINPUT" | "LONG_BINPUT":
                self._memo[argument] = stack[-1]
            case "MEMOIZE":
                self._memo[len(self._memo)] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(self._memo[argument])
            case "GLOBAL":
                stack.append(_allowed(argument.replace(" ", ".")))
            case "STACK_GLOBAL":
                stack.append(_allowed(".".join(self._pop(2))))
            case "REDUCE":
                stack.append(_stand_in(*self._pop(2)))
            case "BUILD":  # only ever a state dict's `_metadata`
                stack.pop()
            case "BINPERSID":
                stack.append(self._storage(*stack.pop()))
            case _:
                raise InputError(f"its pickle uses the instruction {opcode}, which no checkpoint needs")

    def _pop(self, count: int) -> list[Any]:
        return [self._stack.pop() for _ in range(count)][::-1]

    def _storage(self, tag: Any, kind: _Global, key: Any, _location: Any, count: Any, view: Any = None) -> Storage:
        if tag != "storage" or not isinstance(key, str):
            raise InputError("its pickle refers to something other than a tensor's storage")
        storage = Storage(key, _STORAGE_TYPES[kind.name], *_sizes((count, view[1] if view else 0)))
        first = self.storages.setdefault(key, storage)
        if (first.dtype, first.count) != (storage.dtype, storage.count):
            raise InputError("its pickle declares one storage with two sizes")
        return storage


def _allowed(name: str) -> _Global:
    if name not in {*_STORAGE_TYPES, *_TENSOR_BUILDERS, _ORDERED_DICT}:
        raise InputError(f"its pickle names {name[:80]!r}, which is not plain tensor data; nothing was run")
    return _Global(name)


def _stand_in(function: _Global, arguments: tuple[Any, ...]) -> Tensor | dict[str | int, Any]:
    """What the call would have built, as inert data."""
    if function.name == _ORDERED_DICT:
        pairs = arguments[0] if arguments else []
        dictionary = _dictionary(pairs)
        pairs.clear()  # so that one long list cannot be charged for again and again
        return dictionary
    storage, offset, shape, strides = arguments[:4]
    if function.name not in _TENSOR_BUILDERS or not isinstance(storage, Storage) or len(shape) != len(strides):
        raise TypeError("not a tensor")
    return Tensor(storage, storage.view_start + _sizes((offset,))[0], _sizes(shape), _sizes(strides))


def _dictionary(pairs: list[Any]) -> dict[str | int, Any]:
    # Hashing a nested tuple can take exponential time, and large integers can be made to collide.
    if not all(isinstance(key, str) or (isinstance(key, int) and key.bit_length() <= 64) for key, _ in pairs):
        raise TypeError("not a checkpoint's key")
    return dict(pairs)


def _sizes(values: tuple[Any, ...]) -> tuple[int, ...]:
    if len(values) > 8 or not all(type(value) is int and 0 <= value < 2**48 for value in values):
        raise InputError("its pickle declares an impossible size for a tensor")
    return tuple(values)
