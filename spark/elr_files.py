"""Finding the files that the user named, on any file system that Spark can reach."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from elr_command import Failure
from pyspark.sql import SparkSession

# Spark passes over every name that starts with _ or a dot. These are the ones that writers make for their own use.
BOOKKEEPING = re.compile(
    r"_SUCCESS|_(common_)?metadata|_(started|committed)_.*|_temporary|_spark_metadata|_delta_log|\._.*"
)
TABLE_NAME = re.compile(r".*\.(csv|tsv|txt|parquet|pq)(\.(gz|bz2|zst|lz4|snappy))?", re.IGNORECASE)
# A Parquet file ends with the length of its footer and these bytes.
PARQUET_MAGIC = b"PAR1"


def display_name(uri: str) -> str:
    return unquote(re.sub(r"^file:/+", "/", uri))


def escaped(path: str) -> str:
    """Spark takes every path for a pattern, so that `all[1].csv` would be `all1.csv`."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)


def _locate(spark: SparkSession, name: Any) -> tuple[Any, Any]:
    """Hadoop's file system and path for a name or a URI. PySpark has no other way to them than through Java."""
    path = spark._jvm.org.apache.hadoop.fs.Path(name)
    return path.getFileSystem(spark._jsparkSession.sessionState().newHadoopConf()), path


def _matches(spark: SparkSession, pattern: str) -> Sequence[Any]:
    system, path = _locate(spark, pattern)
    return system.globStatus(path) or []


def pattern_for(spark: SparkSession, name: str) -> str:
    """A name is a pattern only if no file or folder has that very name."""
    system, path = _locate(spark, name)
    return escaped(name) if escaped(name) != name and system.exists(path) else name


def _passed_over(spark: SparkSession, pattern: str, listed: Sequence[str]) -> Iterator[str]:
    """What may hold rows, among the files and folders that Spark does not list because of their names."""
    named = _matches(spark, pattern)
    top = named[0].getPath().depth() if named else 0
    deepest = max((display_name(file).split("//")[-1].count("/") for file in listed), default=top)
    for depth in range(deepest - top + 3):
        inner = pattern.rstrip("/") + "/*" * (depth - 1) + "/[_.]*"
        for status in _matches(spark, inner) if depth else named:
            path = status.getPath().toString()
            *above, name = path.split("/")[-1 - depth :]
            if name[:1] not in ("_", ".") or any(map(BOOKKEEPING.fullmatch, [*above, name])):
                continue
            # A folder that was named is read, and so is one such as `_year=2024`.
            is_folder = name[0] == "_" and "=" not in name and depth > 0 and status.isDirectory()
            if is_folder or TABLE_NAME.fullmatch(name) and status.isFile():
                yield re.sub(r"^file:/+", "/", path)


def list_files(spark: SparkSession, pattern: str) -> list[str]:
    """The URIs of the files that Spark will read. It must not leave out any that hold rows."""
    listed = sorted(spark.read.text(pattern, recursiveFileLookup=True).inputFiles())
    for path in _passed_over(spark, pattern, listed):
        raise Failure(f"Spark would leave out {path}, because its name starts with _ or a dot. Rename or move it.")
    return listed


def parquet_footer(spark: SparkSession, uri: str) -> bytes:
    """A Parquet file without its rows, which is enough to read its schema from."""
    system, path = _locate(spark, spark._jvm.java.net.URI(uri))
    size = system.getFileStatus(path).getLen()
    stream = system.open(path)

    def last(count: int) -> bytes:
        stream.seek(max(0, size - count))
        return bytes(stream.readAllBytes())

    try:
        end = last(8)
        if end[4:] != PARQUET_MAGIC:
            raise Failure(f"{display_name(uri)} is not a Parquet file, or is cut off.")
        return PARQUET_MAGIC + last(8 + int.from_bytes(end[:4], "little"))
    finally:
        stream.close()
