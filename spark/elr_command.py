"""Running the bundled `elr` command on the driver or an executor, with records on its standard input."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO

from pyspark import SparkFiles, TaskContext

BUNDLE = Path(__file__).resolve().parent.parent / "dist" / "spark" / "elr.cjs"
BAD_DATA, WRONG_CALL = 1, 2
# A place is one integer: the file's index above these bits, and the line or row in them.
LINE_BITS = 40
# The characters of a row in which every cell is empty.
EMPTY_CELLS = b' \t,;|"'

Record = tuple[int, bytes]


class Failure(Exception):
    """A fault that is the user's to mend. `code` is the job's exit code."""

    def __init__(self, message: str, code: int = BAD_DATA) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Layout:
    """What a task must know to hand records to `elr`, and to say where one came from."""

    files: Sequence[str]
    unit: str
    header: bytes | None
    flags: Sequence[str]

    def is_record(self, text: bytes) -> bool:
        return text != self.header and bool(text.strip(EMPTY_CELLS))

    def describe(self, place: int) -> str:
        file, line = divmod(place, 1 << LINE_BITS)
        return f"{self.unit} {line} of {self.files[file]}"


class Feed:
    """Records as one CSV text. It remembers their places, since `elr` knows only the lines of that text."""

    def __init__(self, layout: Layout, records: Iterable[Record]) -> None:
        self.layout = layout
        self.records = records
        self.sent = 0
        self.skipped = 0
        self.empty_row: int | None = None
        # Where each run of consecutive places starts, in the text and in the data.
        self._lines = array("q")
        self._places = array("q")

    def write(self, stream: IO[bytes]) -> None:
        header, line, shift = self.layout.header, 1, None
        if header is not None:
            stream.write(header + b"\n")
            line += 1 + _line_breaks(header)
        for place, text in self.records:
            if not self.layout.is_record(text):
                self.skipped += 1
                if self.empty_row is None and text != header and text.strip():
                    self.empty_row = place
                continue
            if place - line != shift:
                shift = place - line
                self._lines.append(line)
                self._places.append(place)
            stream.write(text + b"\n")
            self.sent += 1
            line += 1
            if 10 in text or 13 in text:
                line += _line_breaks(text)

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
            return text[0].upper() + text[1:] if found[0][0] == "L" else text

        return re.sub(r'"(?:[^"\\]|\\.)*"|\b[Ll]ine (?P<line>\d+) of stdin\b|\bstdin\b', rewrite, message)


def feed_of(layout: Layout, records: Iterable[Record]) -> Feed | None:
    """None for a partition with no records, which needs no command."""
    rest = iter(records)
    first = next(rest, None)
    return None if first is None else Feed(layout, chain([first], rest))


def _line_breaks(text: bytes) -> int:
    return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")


class Elr:
    """The command, in a private folder for its files."""

    def __init__(self, node: str, bundle: str, folder: Path) -> None:
        self.start = [node, bundle]
        self.folder = folder
        self.warnings: list[str] = []

    def path(self, name: str, content: bytes | None = None) -> str:
        if content is not None:
            (self.folder / name).write_bytes(content)
        return str(self.folder / name)

    @contextmanager
    def output(self, args: Sequence[str], feed: Feed | None = None) -> Iterator[IO[bytes]]:
        """Runs one command to its end, and gives what it printed: in a nameless file, as a pipe could fill."""
        with tempfile.TemporaryFile(dir=self.folder) as out, tempfile.TemporaryFile(dir=self.folder) as err:
            status = self._wait([*args, *(feed.layout.flags if feed else [])], feed, out, err)
            err.seek(0)
            printed = err.read().decode(errors="replace")
            _, *parts = re.split(r"^(warning|error): ", printed, flags=re.MULTILINE)
            said = [(kind, text.strip()) for kind, text in zip(parts[::2], parts[1::2])]
            said = [(kind, feed.locate(text) if feed else text) for kind, text in said]
            self.warnings += [text for kind, text in said if kind == "warning"]
            if status != 0:
                errors = [text for kind, text in said if kind == "error"]
                crash = f"elr {args[0]} ended with status {status}. {printed[-2000:]}".strip()
                raise Failure(
                    errors[0] if errors else crash, WRONG_CALL if status == WRONG_CALL else BAD_DATA
                )
            out.seek(0)
            yield out

    def run(self, args: Sequence[str], feed: Feed | None = None) -> str:
        with self.output(args, feed) as out:
            return out.read().decode()

    def _wait(self, args: Sequence[str], feed: Feed | None, out: IO[bytes], err: IO[bytes]) -> int:
        try:
            child = subprocess.Popen(
                [*self.start, *args],
                bufsize=1 << 20,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                env={**os.environ, "TMPDIR": str(self.folder)},
            )
        except OSError as cause:
            advice = "The driver and every executor need Node 20.16 or later, on PATH or named by --node."
            raise Failure(f"Cannot run {self.start[0]}: {cause.strerror}. {advice}") from None
        assert child.stdin
        try:
            # A command that stops reading has failed, and says why.
            with suppress(BrokenPipeError):
                if feed:
                    feed.write(child.stdin)
                child.stdin.close()
            return child.wait()
        finally:
            child.kill()
            child.wait()
            with suppress(BrokenPipeError):
                child.stdin.close()


@contextmanager
def open_elr(node: str) -> Iterator[Elr]:
    """A task's folder lies in Spark's scratch space, which Spark clears even if the task is killed."""
    in_task = TaskContext.get() is not None
    scratch = os.environ.get("SPARK_LOCAL_DIRS", "").split(",")[0] if in_task else ""
    with tempfile.TemporaryDirectory(prefix="elr-", dir=scratch or None) as folder:
        yield Elr(node, SparkFiles.get(BUNDLE.name) if in_task else str(BUNDLE), Path(folder))
