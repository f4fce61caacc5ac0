"""Start the process that holds the models, and have it fork the others."""

import json
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Self

from crawler.core.errors import CensusError, InputError
from registry.engine.pool.messages import FORK_FETCHER, FORK_WORKER, READ_CPU_SECONDS

PARENT_DIED = "the parent of the worker processes has died"


class ModelProcess:
    """A handle on the process that `parent.main` runs."""

    def __init__(self, control: socket.socket, process: subprocess.Popen[bytes] | None, version: str | None) -> None:
        self._control, self._process, self._version = control, process, version

    @classmethod
    def start(cls, model: Path | None = None, dictionaries: Path | None = None) -> Self:
        """The models load beside whatever the caller does next."""
        control, theirs = socket.socketpair()
        with theirs:
            arguments = [str(theirs.fileno()), str(model or ""), str(dictionaries or "")]
            process = subprocess.Popen(
                # -P: a folder named `dictionaries` where the user stands must not hide our package.
                [sys.executable, "-P", "-m", "registry.engine.pool.parent", *arguments],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
            )
        return cls(control, process, None)

    def wait(self) -> str:
        """Block until the model and dictionaries are loaded, and return their version."""
        if self._version is None:
            with self._control.makefile("rb") as lines:
                greeting = json.loads(lines.readline() or '{"error": "the worker processes could not start"}')
            if "error" in greeting:
                raise (InputError if greeting.get("input") else CensusError)(greeting["error"])
            self._version = greeting["version"]
        return self._version

    def fork_worker(self) -> socket.socket:
        """Start a process that parses and analyses, and return the socket to it."""
        return self._fork(FORK_WORKER)

    def fork_fetcher(self) -> socket.socket:
        """Start a fetch process, and return the socket to it. It is given this handle too, to fork its parser."""
        return self._fork(FORK_FETCHER, self._control.fileno())

    def close(self) -> None:
        if self._process and self._version is None:
            self._process.kill()
        self._control.close()
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(READ_CPU_SECONDS)

    def _fork(self, kind: bytes, *descriptors: int) -> socket.socket:
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                socket.send_fds(self._control, [kind], [theirs.fileno(), *descriptors])
        except OSError:
            ours.close()
            raise CensusError(PARENT_DIED) from None
        return ours
