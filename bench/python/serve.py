"""A Python contestant's process: the other end of harness/launch.js.

A task takes the job's input and returns (run, read), and perhaps a note or a function that gives figures
of its own. Only run() is timed.
"""

import importlib
import json
import sys
import time

import numpy as np
from threadpoolctl import threadpool_info


def revive(value):
    if "f64" in value:
        return np.fromfile(value["f64"])
    if "data" in value:
        return value["data"].reshape(value["rows"], value["cols"])
    return value


def time_task(run, read, at_least):
    start = time.perf_counter()
    calls = 0
    while True:
        result = run()
        calls += 1
        seconds = time.perf_counter() - start
        if seconds >= at_least:
            return {"seconds": seconds / calls, "output": read(result).tolist()}


def main():
    job = json.loads(sys.stdin.readline(), object_hook=revive)
    run, read, *extras = getattr(importlib.import_module(job["module"]), job["task"])(job["input"])
    threads = job["input"].get("threads", 1)
    for pool in threadpool_info():
        if pool["num_threads"] != threads:
            sys.exit(f"{pool['internal_api']} has {pool['num_threads']} threads, not {threads}")
    print("{}", flush=True)
    for line in sys.stdin:
        reply = time_task(run, read, float(line))
        for extra in extras:
            reply.update(extra() if callable(extra) else {"note": extra})
        print(json.dumps(reply, allow_nan=False), flush=True)


main()
