"""Handing rows to `elr`. They come from Spark as Arrow batches, so Python never handles a single row.

A batch's first column is each row's place. For CSV the second is the row's text, which `elr` gets as it was written.
For Parquet the others are the file's columns, which `elr` gets as an Arrow stream.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# A place is one integer: the file's index above these bits, and the line or row in them.
LINE_BITS = 40
LINE_MASK = (1 << LINE_BITS) - 1
# The characters of a row in which every cell is empty.
EMPTY_CELLS = ' \t,;|"'


@dataclass(frozen=True)
class Layout(ABC):
    """What a task must know to hand rows to `elr`, and to say where one came from."""

    files: Sequence[str]
    flags: Sequence[str]
    unit = "row"

    @abstractmethod
    def write(self, feed: Feed, stream: IO[bytes]) -> None:
        """Writes the feed's batches as one file, and tells the feed of each."""

    def describe(self, place: int) -> str:
        return f"{self.unit} {place & LINE_MASK} of {self.files[place >> LINE_BITS]}"


@dataclass(frozen=True)
class CsvLayout(Layout):
    header: bytes | None
    # Whether a row may have line breaks in its quoted cells.
    multiline: bool
    unit = "line"

    def is_record(self, texts: pa.Array) -> pa.BooleanArray:
        """False for a blank row, and for the header where it comes again."""
        # A view does not check for UTF-8, so other encodings pass.
        filled = pc.not_equal(pc.ascii_trim(texts.view(pa.string()), EMPTY_CELLS), "")
        return filled if self.header is None else pc.and_(filled, pc.not_equal(texts, self.header))

    def write(self, feed: Feed, stream: IO[bytes]) -> None:
        line = 1
        if self.header is not None:
            stream.write(self.header + b"\n")
            line += 1 + self.header.count(b"\n")
        for batch in feed.batches:
            places, texts = self._records(feed, batch)
            if len(texts) == 0:
                continue
            heights = np.ones(len(texts), np.int64)
            if self.multiline:
                heights += pc.count_substring(texts, "\n").to_numpy()
            feed.note(places, line + np.cumsum(heights) - heights)
            line += int(heights.sum())
            whole = pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts), b"\n")
            stream.write(whole[0].as_buffer())
            stream.write(b"\n")

    def _records(self, feed: Feed, batch: pa.RecordBatch) -> tuple[pa.Array, pa.Array]:
        places, texts = batch.column(0), batch.column(1).cast(pa.binary())
        wanted = self.is_record(texts)
        if wanted.false_count == 0:
            return places, texts
        feed.skipped += wanted.false_count
        if feed.empty_row is None:
            others = zip(*(column.filter(pc.invert(wanted)).to_pylist() for column in (places, texts)))
            feed.empty_row = next((at for at, text in others if text != self.header and text.strip()), None)
        return places.filter(wanted), texts.filter(wanted)


@dataclass(frozen=True)
class ParquetLayout(Layout):
    names: Sequence[str]
    # The columns' types in the files, and the metadata in which pandas names a frame's index.
    stored: Mapping[str, pa.DataType]
    metadata: Mapping[bytes, bytes]

    def write(self, feed: Feed, stream: IO[bytes]) -> None:
        writer = None
        for batch in feed.batches:
            columns = [
                column.cast(_with_times(column.type, self.stored.get(name)))
                for name, column in zip(self.names, batch.columns[1:])
            ]
            rows = pa.RecordBatch.from_arrays(columns, list(self.names), metadata=self.metadata)
            writer = writer or pa.ipc.new_stream(stream, rows.schema)
            feed.note(batch.column(0), feed.sent + 1 + np.arange(len(rows)))
            writer.write_batch(rows)
        if writer:
            writer.close()


def _with_times(found: pa.DataType, stored: pa.DataType | None) -> pa.DataType:
    """Spark reads times in nanoseconds, and durations, as whole numbers. This is their type in the file."""
    if stored is None:
        return found
    if pa.types.is_struct(found) and pa.types.is_struct(stored):
        types = {field.name: field.type for field in stored}
        return pa.struct([field.with_type(_with_times(field.type, types.get(field.name))) for field in found])
    return stored if pa.types.is_int64(found) and pa.types.is_temporal(stored) else found


class Feed:
    """Rows for one command. It remembers their places, since `elr` knows only its own input's lines or rows."""

    def __init__(self, layout: Layout, batches: Iterable[pa.RecordBatch]) -> None:
        self.layout = layout
        self.batches = batches
        self.sent = 0
        self.skipped = 0
        self.empty_row: int | None = None
        # Where each run of consecutive places starts, in the command's input and in the data.
        self._lines = array("q")
        self._places = array("q")

    def write(self, stream: IO[bytes]) -> None:
        self.layout.write(self, stream)

    def note(self, places: pa.Array, lines: np.ndarray) -> None:
        """Counts rows as sent, each on its line of the command's input."""
        shifts = places.to_numpy() - lines
        starts = np.flatnonzero(np.diff(shifts, prepend=shifts[:1] - 1))
        self._lines.extend(lines[starts].tolist())
        self._places.extend((lines + shifts)[starts].tolist())
        self.sent += len(lines)

    def locate(self, message: str) -> str:
        """Rewrites the places in one of `elr`'s messages as places in the user's files."""
        files = self.layout.files
        whole = files[0] if len(files) == 1 else "the data"

        def rewrite(found: re.Match[str]) -> str:
            if found["line"] is None:
                return whole if found[0] == "stdin" else found[0]
            line = int(found["line"])
            run = bisect_right(self._lines, line) - 1
            if run < 0:
                return f"the header of {whole}"
            text = self.layout.describe(self._places[run] + line - self._lines[run])
            return text[0].upper() + text[1:] if found[0][0].isupper() else text

        places = r"\b(?:[Ll]ine|[Rr]ow) (?P<line>\d+) of stdin\b|\bstdin\b"
        return re.sub(rf'"(?:[^"\\]|\\.)*"|{places}', rewrite, message)


def feed_of(layout: Layout, batches: Iterable[pa.RecordBatch]) -> Feed | None:
    """None for a partition with no rows, which needs no command."""
    rest: Iterator[pa.RecordBatch] = (batch for batch in batches if len(batch))
    first = next(rest, None)
    return None if first is None else Feed(layout, chain([first], rest))
