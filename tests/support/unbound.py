"""A real Unbound on loopback, in front of a LocalWeb's name server. It can reach nothing else."""

import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dns.exception
import dns.message
import dns.query

CONFIGURATION = """
server:
    interface: 127.0.0.1@{port}
    outgoing-interface: 127.0.0.1
    do-ip6: no
    do-not-query-localhost: no
    module-config: iterator
    username: ""
    chroot: ""
    pidfile: ""
    use-syslog: no
    verbosity: 0
    logfile: /dev/null
    # As long as for a server that it has never heard from, since ours stalls on a busy machine.
    infra-cache-min-rtt: 376
    {settings}
stub-zone:
    name: "."
    stub-addr: {upstream}
stub-zone:
    name: "it"
    stub-addr: {upstream}
"""


@contextmanager
def unbound(web, silent=(), settings=()):
    """Yields its HOST:PORT. Each `silent` name has two name servers that never answer. Other settings are stock."""
    with ExitStack() as stack:
        *holes, spare = (stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(3))
        for each in (*holes, spare):
            each.bind(("127.0.0.1", 0))
        port, upstream = spare.getsockname()[1], web.nameserver.replace(":", "@")
        spare.close()
        text = CONFIGURATION.format(port=port, upstream=upstream, settings="\n    ".join(settings))
        servers = "".join(f"    stub-addr: 127.0.0.1@{hole.getsockname()[1]}\n" for hole in holes)
        path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "unbound.conf"
        path.write_text(text + "".join(f'stub-zone:\n    name: "{name}"\n{servers}' for name in silent))
        program = shutil.which("unbound") or "/usr/sbin/unbound"
        process = stack.enter_context(subprocess.Popen([program, "-d", "-c", path]))
        stack.callback(process.kill)
        while not _answers(port):
            assert process.poll() is None, "unbound has stopped"
            time.sleep(0.05)
        yield f"127.0.0.1:{port}"


def _answers(port):
    try:
        return bool(dns.query.udp(dns.message.make_query("localhost", "A"), "127.0.0.1", 0.2, port))
    except (dns.exception.Timeout, OSError):
        return False
