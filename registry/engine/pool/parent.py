"""The process that loads the models once, and forks each worker and fetch process from them.

It holds no connection, lock or thread, so a worker forked in the middle of a night inherits none.
"""

import gc
import json
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from crawler.core.errors import CensusError, InputError
from registry.engine.pool.messages import FORK_FETCHER
from registry.engine.pool.models import ModelProcess


def main(descriptor: str, model: str, dictionaries: str) -> None:
    # The owner of the sockets decides when to stop. We leave when it does.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    control = socket.socket(fileno=int(descriptor))
    gc.disable()
    from registry.engine.pool.serving import TaskServer

    try:
        server = TaskServer(Path(model) if model else None, Path(dictionaries) if dictionaries else None)
    except CensusError as error:
        control.sendall(json.dumps({"error": str(error), "input": isinstance(error, InputError)}).encode() + b"\n")
        return
    gc.freeze()  # A collection would write to the models' pages, and so copy them into each worker.
    gc.set_threshold(50_000)
    gc.enable()
    control.sendall(json.dumps({"version": server.version}).encode() + b"\n")
    while (request := socket.recv_fds(control, 1, 2))[1]:
        kind, ends = request[0], [socket.socket(fileno=descriptor) for descriptor in request[1]]
        if kind == FORK_FETCHER:
            from registry.engine.fetching import process  # Before the fork, so that the processes share it.

            gc.freeze()
            _fork(control, partial(process.main, ends[0], ModelProcess(ends[1], None, server.version)))
        else:
            _fork(control, partial(server.serve, ends[0]))
        for end in ends:
            end.close()
        _reap(os.WNOHANG)
    _reap(0)


def _fork(control: socket.socket, work: Callable[[], None]) -> None:
    if os.fork() == 0:
        try:
            control.close()
            with suppress(ConnectionError):
                work()
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


if __name__ == "__main__":
    with suppress(ConnectionError):
        main(*sys.argv[1:])
    os._exit(0)  # Freeing the models one object at a time would only take a second.
