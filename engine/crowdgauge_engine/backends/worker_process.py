"""The process in which a GPU back end runs, so that a driver that crashes or hangs takes nothing with it.

It exchanges pickles with its parent, and with nobody else, over its standard input and output.
"""

import os
import pickle
import sys
import threading
from typing import Any

from crowdgauge_engine.backends.interface import BackendFailed


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Libraries print.
    one_answer = threading.Lock()  # TensorRT reports progress from threads of its own.

    def answer(kind: str, content: Any) -> None:
        with one_answer:
            try:
                pickle.dump((kind, content), answers, protocol=5)
                answers.flush()
            except OSError:
                os._exit(1)  # The parent has gone.

    try:
        candidate, bundle, profiles = pickle.load(sys.stdin.buffer)
        backend = candidate.open(bundle, profiles, lambda *progress: answer("progress", progress))
        answer("done", (backend.description, backend.on_gpu))
        while True:
            answer("done", backend.infer(pickle.load(sys.stdin.buffer)))
    except Exception as error:
        reason = str(error) if isinstance(error, BackendFailed) else f"{type(error).__name__}: {error}"
        answer("failed", reason.strip().partition("\n")[0].removesuffix("."))
    os._exit(1)  # The driver frees what the process held. Destructors of a lost context can hang.


if __name__ == "__main__":
    main()
