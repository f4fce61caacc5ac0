"""What runs in a worker: two pure functions, under a cap on CPU time and memory."""

import gc
import os
import resource
import signal
import socket
import traceback
from pathlib import Path

import msgspec
from selectolax.lexbor import SelectolaxError

import structure.summary  # noqa: F401  Loaded before the fork, so that the workers share it.
from classify.classifier import SiteClassifier
from crawler.core.site import Site
from crawler.core.web import Response
from crawler.parsing.page import PageReader
from registry.core.packing import pack, unpack_site
from registry.core.search_terms import term_reader
from registry.engine.analysis import analyse
from registry.engine.pool.lazy_decoding import decode_site, encode_contents
from registry.engine.pool.messages import ANALYSE_CPU_SECONDS, HEAD, MEMORY_BYTES, READ_CPU_SECONDS, MessageKind, frame

NICENESS = 5  # On a busy machine the processes that hold sockets go first, or addresses would wait for them.
_responses, _sites = msgspec.msgpack.Decoder(Response), msgspec.msgpack.Decoder(Site)


class TaskServer:
    def __init__(self, model: Path | None, dictionaries: Path | None) -> None:
        self._reader = PageReader(dictionaries)
        self._classifier = SiteClassifier.load(model, dictionaries)
        term_reader()  # Made before the fork, so that the workers share it.
        self.version = self._classifier.version

    def serve(self, channel: socket.socket) -> None:
        _cap_memory()
        os.nice(NICENESS)
        channel.sendall(frame(MessageKind.READY, b""))
        incoming = channel.makefile("rb", 1 << 18)
        while len(head := incoming.read(HEAD.size)) == HEAD.size:
            kind, length = HEAD.unpack(head)
            payload = incoming.read(length)
            # The timer counts CPU time, so a busy machine is no time-out. Its signal kills even inside C code.
            signal.setitimer(signal.ITIMER_PROF, READ_CPU_SECONDS if kind == MessageKind.READ else ANALYSE_CPU_SECONDS)
            try:
                answer = frame(MessageKind.DONE, msgspec.msgpack.encode(self._answer(kind, payload)))
            except (MemoryError, SelectolaxError):  # The parser accepts any HTML, and fails only for want of memory.
                channel.sendall(frame(MessageKind.EXHAUSTED, b""))
                return
            except Exception:
                answer = frame(MessageKind.FAILED, traceback.format_exc(limit=-3).encode(errors="replace"))
            channel.sendall(answer)
            if kind != MessageKind.READ:
                # A reference cycle can hold a whole site's text, and the collector counts objects, not bytes.
                gc.collect(1)

    def _answer(self, kind: int, payload: bytes) -> object:
        if kind == MessageKind.READ:
            response = _responses.decode(payload)
            return encode_contents(self._reader.read(response), keep_links=response.context.needs_links)
        if kind == MessageKind.ANALYSE:
            site = decode_site(_sites.decode(payload))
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
