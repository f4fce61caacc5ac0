import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import aiohttp
import pytest

from classify.learning.examples import CORPUS
from crawler.core.errors import InputError
from registry.cli.demo.web import SITES
from support.commands import command_line, export, invoke
from support.reviewing import Visitor

# A new network namespace has only a loopback interface, and that is down. This is SIOCSIFFLAGS with IFF_UP.
LOOPBACK_UP = (
    "import fcntl, os, socket, struct, sys;"
    "fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1));"
    "os.execvp(sys.argv[1], sys.argv[1:])"
)


def confined():
    """The start of a command line that runs the rest with only loopback, as a user who owns no file."""
    start = ["unshare", "--net", sys.executable, "-c", LOOPBACK_UP]
    if os.geteuid():
        start.insert(1, "--map-root-user")  # Root in name only.
    else:
        # It may read, since Python or the checkout may lie in a private folder. Without the secure bit, access(2)
        # would ignore that capability.
        reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search", "--securebits=+no_setuid_fixup"]
        start += ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", *reading]
    if not shutil.which("unshare") or subprocess.run([*start, "true"], capture_output=True, check=False).returncode:
        pytest.skip("this machine does not let a test make a network namespace")
    return start


def test_it_runs_for_an_unprivileged_user_with_no_home_and_no_network():
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o777)
        environment = {"PATH": os.environ["PATH"], "HOME": "/nonexistent", "TMPDIR": scratch}
        command = [*confined(), *command_line("demo")]
        done = subprocess.run(command, env=environment, cwd="/", capture_output=True, text=True, check=False)
        assert (done.returncode, list(Path(scratch).iterdir())) == (0, []), done.stderr
    assert "warning" not in done.stderr
    assert f"{len(SITES)} of {len(SITES)} done" in done.stderr
    for shown in (
        r"Wine +[1-9]",
        r"Mail only +1 ",
        r"Domini Facili +11 +7 +3 ",
        r"AS64502 Alpenserver +11 ",
        r"DMARC that quarantines or rejects +0.00% +2.44% +4.76%",
        r"takeover +cartoleriadelponte.example .*gambling",
        r"new-shop +scarpedelcorso.example",
        r"parked +vinipregiati.example +wine → parked",
    ):
        assert re.search(shown, done.stdout), shown


@pytest.fixture
def serving(tmp_path):
    """What `demo --serve` has printed once it is ready."""
    command = command_line("demo", "--serve", "--port", 0, "--keep", tmp_path / "census.db")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            printed = ""
            while "Ctrl-C" not in printed and (line := demo.stdout.readline()):
                printed += line
            yield printed
        finally:
            demo.terminate()
    assert demo.returncode == 0


async def test_serve_opens_the_night_with_a_sign_in_and_disagreements(serving, tmp_path):
    records = export(tmp_path / "census.db")
    statuses = Counter(record["status"] for record in records.values())
    assert statuses == {"active": len(SITES) - 9, "parked": 4, "no-site": 3, "unseen": 2}
    clear = {"poggiodeicorvi-vini": "wine", "malgapradel": "dairy", "studiolegaleportici": "non-agrifood"}
    assert {name: records[f"{name}.example"]["category"] for name in clear} == clear
    assert sum(record["agreement"] is False for record in records.values()) >= 2

    url, name, password = re.search(r"(http://127\.0\.0\.1:\d+)/sign-in#(\w+):(\S+)", serving).groups()
    token = {"Authorization": re.search(r"Bearer [\w-]+", serving)[0]}
    async with aiohttp.ClientSession(url, cookie_jar=aiohttp.CookieJar(unsafe=True)) as session:
        visitor = Visitor(session)
        await visitor.get("/queues")
        assert "Audit 1" in await visitor.post(name=name, password=password)
        await visitor.get("/batches/1/review")
        await visitor.post(answer="farmhouse")
        [label] = (await (await session.get("/api/labels", headers=token)).json())["labels"]
    assert (label["label"], records[label["domain"]]["agreement"]) == ("farmhouse", False)


def test_it_never_overwrites_a_store(tmp_path):
    (tmp_path / "census.db").write_text("precious")
    with pytest.raises(InputError, match="exists already"):
        invoke("demo", "--keep", tmp_path / "census.db")


def test_its_sites_are_not_in_the_training_text():
    learnt = "\n".join(path.read_text(encoding="utf-8") for path in CORPUS.glob("*.tsv"))
    openings = [site["pages"]["/"][1][:60] for site in SITES.values() if "pages" in site]
    assert len(openings) > 20 and len(learnt) > 10_000
    assert [opening for opening in openings if opening in learnt] == []
