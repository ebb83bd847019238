"""Making Parquet of records that have no schema: a column for each field, of a type that holds all its values."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from reducer.formats.block import to_json
from reducer.formats.drafts import read_draft
from reducer.formats.shards import TYPES

_MOST_KEYS = 1000  # of the objects in a field; more are data, such as counts of words, and not names of columns
_DEEPEST = 30  # pyarrow reads no schema that is nested much further

log = logging.getLogger(__name__)


class _Shape:
    """What a field has held so far."""

    def __init__(self, depth: int = 0) -> None:
        self._depth, self._kinds, self._largest = depth, set[type](), 0
        self._parts: dict[str | None, _Shape] = defaultdict(lambda: _Shape(depth + 1))  # None for a list's items

    def add(self, values: list[Any]) -> None:
        self._kinds |= (kinds := set(map(type, values)) - {type(None)})
        if int in kinds:
            self._largest = max(self._largest, max([abs(value) for value in values if type(value) is int]))
        if self._depth > _DEEPEST or len(self._parts) > _MOST_KEYS:
            self._kinds.add(object)
        elif kinds == {list}:
            self._parts[None].add(list(chain.from_iterable(filter(None, values))))
        elif kinds == {dict}:
            for key, some in _by_key(values).items():
                self._parts[key].add(some)

    def arrow_type(self) -> pa.DataType | None:
        """None if no type holds it all."""
        parts = {key: part.arrow_type() for key, part in self._parts.items()}
        if None in parts.values() or len(parts) > _MOST_KEYS:
            return None
        if self._kinds == {list}:
            return pa.list_(parts[None])
        if self._kinds == {dict}:
            return pa.struct(parts) if parts else None
        if self._kinds == {int, float}:
            return pa.float64() if self._largest <= 2**53 else None
        if len(self._kinds) > 1 or self._largest >= 2**63:
            return None
        return TYPES[next(iter(self._kinds))] if self._kinds else pa.null()


def write_records(added: Mapping[str, type], draft: IO[bytes], stream: IO[bytes]) -> None:
    """The draft is read twice, since its last record may add a column or widen one."""
    shapes: dict[str, _Shape] = defaultdict(_Shape)
    for names, records in read_draft(draft):
        for name in names:
            shapes[name].add([record.get(name) for record in records])
    types = {name: shapes[name].arrow_type() for name in chain(list(shapes), added)}
    mixed = [name for name, kind in types.items() if kind is None]
    for name in mixed:
        log.warning("no one type holds all the values of %r, so they are written as text", name)
    for name, kind in types.items():
        types[name] = pa.string() if kind is None else TYPES[added.get(name, str)] if kind == pa.null() else kind
    schema = pa.schema(types)
    with pq.ParquetWriter(stream, schema, compression="ZSTD") as file:
        for _, records in read_draft(draft):
            columns = {name: [record.get(name) for record in records] for name in types}
            for name in mixed:
                columns[name] = [each if each is None or type(each) is str else to_json(each) for each in columns[name]]
            if records:
                file.write_table(pa.table(columns, schema))


def _by_key(objects: list[Any]) -> dict[str, list[Any]]:
    values = defaultdict(list)
    for key, value in chain.from_iterable(map(dict.items, filter(None, objects))):
        values[key].append(value)
    return values
