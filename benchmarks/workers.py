"""Runs the functions of `theirs.py` in another Python, each call in a process of its own.

A worker imports the peers once and forks for each call. No thread pool then outlives its turn to
spin while the next contender is timed, and nobody waits for PyTorch to load hundreds of times.
"""

import os
import pickle
import subprocess
import sys
import traceback
from typing import Any

from program import Failed

# These would keep a BLAS from its best kernels or from some of the cores.
UNSET = ("OPENBLAS_", "MKL_", "BLIS_", "OMP_")
SET = {
    "TQDM_DISABLE": "1",
    # With these, glibc reuses the peers' temporary arrays, and does not map them afresh.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
}


class Worker:
    def __init__(self, python: str) -> None:
        environment = {name: value for name, value in os.environ.items() if not name.startswith(UNSET)} | SET
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([python, __file__], stdin=pipe, stdout=pipe, env=environment)
        try:
            self.blas, self.libraries = self.call("libraries")
        except (EOFError, BrokenPipeError):
            raise SystemExit(f"{python} cannot load the peers; see benchmarks/environment.yml") from None

    def call(self, function: str, *arguments: object) -> Any:
        assert self.process.stdin and self.process.stdout
        pickle.dump((function, arguments), self.process.stdin)
        self.process.stdin.flush()
        if isinstance(answer := pickle.load(self.process.stdout), Failed):
            raise answer
        return answer

    def close(self) -> None:
        self.process.communicate()


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    # Some peers print.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    import theirs

    while sys.stdin.buffer.peek(1):
        function, arguments = pickle.load(sys.stdin.buffer)
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:
            try:
                os.write(writer, pickle.dumps(getattr(theirs, function)(*arguments)))
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)
        os.close(writer)
        with os.fdopen(reader, "rb") as pipe:
            answer = pipe.read()
        os.waitpid(child, 0)
        answers.write(answer or pickle.dumps(Failed("its process ended without a result")))


if __name__ == "__main__":
    serve()
