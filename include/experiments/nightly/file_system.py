#!/usr/bin/env python3
"""How fast the working directory takes MEGABYTES of data, and FILES empty files."""

import json
import os
import tempfile
import time
from pathlib import Path

megabytes, files = int(os.environ.get("MEGABYTES", "64")), int(os.environ.get("FILES", "2000"))
block = os.urandom(1_000_000)

with tempfile.TemporaryDirectory(dir=".") as folder:
    data = Path(folder, "data")
    start = time.perf_counter()
    with data.open("wb") as stream:
        for _ in range(megabytes):
            stream.write(block)
        stream.flush()
        os.fsync(stream.fileno())
    written = time.perf_counter()
    for index in range(files):
        Path(folder, str(index)).touch()
    created = time.perf_counter()
    with data.open("rb") as stream:
        intact = all(stream.read(len(block)) == block for _ in range(megabytes))

figures = {"write_mb_per_s": megabytes / (written - start), "creates_per_s": files / (created - written)}
Path("figures.json").write_text(json.dumps(figures))
print(figures)
print("Data verified" if intact else "Data differs from what was written")
