"""What runs in a worker: two pure functions, under a cap on CPU time and memory."""

import resource
import signal
import socket
import traceback
from pathlib import Path

import msgspec
from selectolax.lexbor import SelectolaxError

import structure.summary  # noqa: F401  Loaded before the fork, so that the workers share it.
from classify.classifier import Classifier
from crawler.reading.page import PageReader
from crawler.site import Site
from crawler.web import Response
from registry.analysis import analyse
from registry.finding import pack, unpack_site
from registry.pool.sealing import seal, unseal_site
from registry.pool.wire import ANALYSE_CPU_SECONDS, HEAD, MEMORY_BYTES, READ_CPU_SECONDS, Kind, frame

_responses, _sites = msgspec.msgpack.Decoder(Response), msgspec.msgpack.Decoder(Site)


class Server:
    def __init__(self, model: Path | None, dictionaries: Path | None) -> None:
        self._reader = PageReader(dictionaries)
        self._classifier = Classifier.load(model, dictionaries)
        self.version = self._classifier.version

    def serve(self, channel: socket.socket) -> None:
        _cap_memory()
        channel.sendall(frame(Kind.READY, b""))
        incoming = channel.makefile("rb", 1 << 18)
        while len(head := incoming.read(HEAD.size)) == HEAD.size:
            kind, length = HEAD.unpack(head)
            payload = incoming.read(length)
            # The timer counts CPU time, so a busy machine is no time-out. Its signal kills even inside C code.
            signal.setitimer(signal.ITIMER_PROF, READ_CPU_SECONDS if kind == Kind.READ else ANALYSE_CPU_SECONDS)
            try:
                answer = frame(Kind.DONE, msgspec.msgpack.encode(self._answer(kind, payload)))
            except (MemoryError, SelectolaxError):  # The parser accepts any HTML, and fails only for want of memory.
                channel.sendall(frame(Kind.EXHAUSTED, b""))
                return
            except Exception:
                answer = frame(Kind.FAILED, traceback.format_exc(limit=-3).encode(errors="replace"))
            channel.sendall(answer)

    def _answer(self, kind: int, payload: bytes) -> object:
        if kind == Kind.READ:
            return seal(self._reader.read(_responses.decode(payload)))
        if kind == Kind.ANALYSE:
            site = unseal_site(_sites.decode(payload))
            return pack(analyse(site, self._classifier), site)
        site = unpack_site(payload)
        return pack(analyse(site, self._classifier), site, already_stored=True)


def _cap_memory() -> None:
    statm = Path("/proc/self/statm")
    if not statm.exists():  # Only Linux enforces the limit.
        return
    cap = int(statm.read_text().split()[0]) * resource.getpagesize() + MEMORY_BYTES
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    resource.setrlimit(resource.RLIMIT_AS, (cap if hard == resource.RLIM_INFINITY else min(cap, hard), hard))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
