"""What the two jobs share: their arguments, the session, the tasks' reports and how they end."""

from __future__ import annotations

import argparse
import json
import re
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn
from urllib.parse import quote, unquote

from elr_command import BUNDLE, WRONG_CALL, Elr, Failure, open_elr
from elr_data import Data
from elr_feed import Feed
from pyspark import AccumulatorParam, TaskContext
from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

# A task's exception reaches the driver only as text inside Java's, so ours is marked.
MARK = "elr-failure"


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("it must be a whole number above 0")
    return int(text)


def add_shared_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", help="a CSV or Parquet file, or a folder of them, wherever Spark can read")
    parser.add_argument(
        "--format", choices=["csv", "parquet"], help="default: parquet if the files are so named"
    )
    parser.add_argument(
        "--partitions", type=positive, help="about how many (default: one for each task slot)"
    )
    parser.add_argument("--node", default="node", help="the Node program, on the driver and the executors")
    parser.add_argument("--json", action="store_true", help="print the summary as JSON, on the last line")
    reading = parser.add_argument_group("reading the data, as in elr")
    for flag in "--encoding", "--delimiter", "--decimal", "--date-order":
        reading.add_argument(flag)
    reading.add_argument("--header-line", type=lambda text: 0 if text == "0" else positive(text))
    for flag in "--missing", "--not-missing":
        reading.add_argument(flag, action="append", default=[])


def flags_of(args: argparse.Namespace, *names: str) -> list[str]:
    """Those of the named flags that were given, to pass on to `elr`."""
    return [f"--{name}={getattr(args, name)}" for name in names if getattr(args, name) is not None]


def read_file(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as cause:
        raise Failure(f"Cannot read {path}: {cause.strerror}.") from None


def start_spark(name: str) -> SparkSession:
    """Starts the session, and ships the command and these modules to the executors."""
    spark = SparkSession.builder.appName(name).getOrCreate()
    context = spark.sparkContext
    if not context.getConf().contains("spark.log.level"):
        context.setLogLevel("ERROR")
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    spark.conf.set("spark.sql.sources.partitionColumnTypeInference.enabled", False)
    # The only SQL shuffle is a row for each block of a file.
    spark.conf.set("spark.sql.shuffle.partitions", 1)
    spark.conf.set("spark.sql.adaptive.enabled", False)
    context.addFile(str(BUNDLE))
    for module in Path(__file__).parent.glob("elr_*.py"):
        context.addPyFile(str(module))
    return spark


def threads_flag(spark: SparkSession) -> str:
    return f"--threads={spark.sparkContext.getConf().get('spark.task.cpus', '1')}"


def partition_index() -> int:
    """The number of the partition that this task works on."""
    context = TaskContext.get()
    assert context
    return context.partitionId()


@contextmanager
def task(name: str, node: str) -> Iterator[Elr]:
    """The command for one task. A failure fails the task, so Spark tries it again and then stops the job."""
    try:
        with open_elr(node) as elr:
            yield elr
    except Failure as failure:
        raise RuntimeError(f"{MARK} {failure.code} {quote(f'{name}: {failure}')} ") from None


@dataclass(frozen=True)
class Report:
    rows: int
    skipped: int
    warnings: Sequence[str]


def report(feed: Feed, rows: int, elr: Elr) -> Report:
    """`elr` skips what looks like units or totals at a table's ends, but a partition's ends may be records."""
    if rows != feed.sent:
        found = f"{feed.sent} rows were read, but elr took {rows} for records"
        raise Failure(" ".join([f"{found}. Remove any rows of units, totals or names.", *elr.warnings]))
    warnings = list(elr.warnings)
    if feed.empty_row is not None:
        warnings.append(
            f"Every cell is empty on {feed.layout.describe(feed.empty_row)}. Such rows were skipped."
        )
    return Report(rows, feed.skipped, warnings)


class ByPartition(AccumulatorParam[dict[int, Report]]):
    """A partition that runs twice replaces its report."""

    def zero(self, value: dict[int, Report]) -> dict[int, Report]:
        return {}

    def addInPlace(self, value1: dict[int, Report], value2: dict[int, Report]) -> dict[int, Report]:
        value1.update(value2)
        return value1


def count_rows(data: Data, reports: dict[int, Report]) -> int:
    """The rows that the tasks worked on. They must have seen all that the first pass counted."""
    seen = sum(one.rows + one.skipped for one in reports.values())
    if seen != data.count:
        raise Failure(f"The data had {data.count} rows, and then {seen}. Did it change while the job ran?")
    return sum(one.rows for one in reports.values())


def _kind(warning: str) -> str:
    """A warning without its counts, places and examples: the words before them, with any column's name."""
    found = re.match(r'(?:"(?:[^"\\]|\\.)*"|[^"\d:])*', warning)
    return found[0] if found else warning


def show_warnings(reports: dict[int, Report], own: Iterable[str]) -> None:
    """Prints each kind of warning once, from the partitions or else from the driver."""
    kinds: dict[str, list[tuple[int, str]]] = {}
    for index, one in sorted(reports.items()):
        for warning in one.warnings:
            kinds.setdefault(_kind(warning), []).append((index, warning))
    shown: dict[str, str] = {}
    for kind, [(index, warning), *others] in kinds.items():
        more = len({other for other, _ in others} - {index})
        shown[kind] = warning + (f" (In partition {index}, and likewise in {more} more.)" if more else "")
    for warning in [*shown.values(), *dict.fromkeys(text for text in own if _kind(text) not in shown)]:
        print(f"warning: {warning}", file=sys.stderr, flush=True)


def show_result(args: argparse.Namespace, facts: dict[str, object], text: str) -> None:
    print(json.dumps(facts) if args.json else text, flush=True)


def run_job(main: Callable[[], None]) -> NoReturn:
    """Exits as `elr` does. A fault that is not the user's keeps its traceback."""
    # By default this signal would leave the driver's temporary files behind.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        if not BUNDLE.is_file():
            raise Failure(
                f"{BUNDLE} is missing. Submit the job from the installed package, in client mode.", WRONG_CALL
            )
        main()
        sys.exit(0)
    except Failure as error:
        failure = error
    except AnalysisException as error:
        failure = Failure(str(error))
    except Exception as error:
        marked = re.search(rf"{MARK} (\d) (\S+) ", str(error))
        if not marked:
            raise
        failure = Failure(unquote(marked[2]), int(marked[1]))
    print(f"error: {failure}", file=sys.stderr, flush=True)
    sys.exit(failure.code)
