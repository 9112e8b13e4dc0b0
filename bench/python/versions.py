"""Prints the installed peers, and the BLAS kernel that NumPy chose, as JSON."""

import json
import platform
from importlib import metadata

versions = {"Python": platform.python_version()}
for name in ["numpy", "scipy", "lightgbm", "catboost", "pandas", "polars", "onnxruntime", "onnxmltools", "threadpoolctl"]:
    try:
        versions[name] = metadata.version(name)
    except metadata.PackageNotFoundError:
        pass

report = {"versions": versions}
if "numpy" in versions and "threadpoolctl" in versions:
    import numpy  # noqa: F401 (importing it loads the BLAS)
    from threadpoolctl import threadpool_info

    for pool in threadpool_info():
        if pool["user_api"] == "blas":
            kernel = pool.get("architecture") or "default"
            report["blas"] = f"{pool['internal_api']} {pool['version']}, {kernel} kernels"
            report["avx512"] = kernel in ("SkylakeX", "Cooperlake", "SapphireRapids")

print(json.dumps(report))
