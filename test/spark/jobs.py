"""Runs several jobs in one session, since Spark is slow to start. It saves their exit codes and output."""

import io
import json
import runpy
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from pyspark.sql import SparkSession

scripts = Path(__file__).resolve().parents[2] / "spark"
sys.path.insert(0, str(scripts))
plan = json.loads(Path("plan.json").read_text())
spark = SparkSession.builder.getOrCreate()

parquet = plan["parquet"]
rows = spark.read.json(parquet["from"], "cells array<string>").selectExpr(*parquet["columns"])
rows.repartition(2).write.parquet(parquet["to"])

results = {}
for name, (script, *args) in plan["jobs"].items():
    sys.argv = [script, *args]
    with io.StringIO() as printed, redirect_stdout(printed), redirect_stderr(printed):
        try:
            runpy.run_path(str(scripts / script), run_name="__main__")
        except SystemExit as end:
            results[name] = {"status": end.code, "stdout": printed.getvalue()}
results["scoredParquet"] = [row.asDict() for row in spark.read.parquet(plan["scoredParquet"]).collect()]
Path("results.json").write_text(json.dumps(results))
