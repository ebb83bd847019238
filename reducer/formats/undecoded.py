"""Lines that stay in UTF-8 until they are read: in a worker, or never if a job can take their bytes."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self


@dataclass
class Undecoded(Sequence[str]):
    data: bytes
    characters: int
    lines: int

    @classmethod
    def of(cls, data: bytes) -> Self | None:
        """None unless the bytes are whole lines of valid text that each end with LF or CRLF."""
        import numpy as np

        from native.ngram.utf8 import LEAD_IN, measure_lines

        characters, lines = measure_lines(np.frombuffer(LEAD_IN + data, np.uint8))
        return cls(data, characters, lines) if data.endswith(b"\n") and lines else None

    def __len__(self) -> int:
        return self.lines

    def __iter__(self) -> Iterator[str]:
        return iter(self._decoded)

    def __getitem__(self, index: Any) -> Any:
        return self._decoded[index]

    def __reduce__(self) -> tuple[Any, ...]:
        return Undecoded, (self.data, self.characters, self.lines)

    def encoded(self) -> list[bytes]:
        return io.BytesIO(self.data).readlines()

    @cached_property
    def _decoded(self) -> list[str]:
        return list(map(bytes.decode, self.encoded()))


def characters_in(lines: Sequence[str]) -> int:
    return lines.characters if isinstance(lines, Undecoded) else sum(map(len, lines))
