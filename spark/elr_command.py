"""Running the bundled `elr` command on the driver or an executor, with rows on its standard input."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from elr_feed import Feed
from pyspark import SparkFiles, TaskContext

BUNDLE = Path(__file__).resolve().parent.parent / "dist" / "spark" / "elr.cjs"
BAD_DATA, WRONG_CALL = 1, 2


class Failure(Exception):
    """A fault that is the user's to mend. `code` is the job's exit code."""

    def __init__(self, message: str, code: int = BAD_DATA) -> None:
        super().__init__(message)
        self.code = code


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
