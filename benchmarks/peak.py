"""Runs a command that prints JSON, and prints that with its time and peak memory.

A child inherits the high-water mark of the process that starts it, so this one stays small.
"""

import json
import resource
import subprocess
import sys
import time

start = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE)
seconds = time.perf_counter() - start
if done.returncode < 0:
    sys.exit(f"error: ended by signal {-done.returncode}")
if done.returncode > 0:
    sys.exit(done.returncode)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps({"seconds": seconds, "bytes": peak, "report": json.loads(done.stdout)}))
