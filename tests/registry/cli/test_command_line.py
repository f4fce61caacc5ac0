import json
import os
import subprocess
import sys
from pathlib import Path

import click
import pytest

from crawler.core.errors import InputError
from registry.cli.main import command_names, load_command
from registry.formats.output import text_output
from support.commands import command_line, export, run
from support.nights import FOR_SALE, LAW, night, small_site, write_list
from support.servers import free_port, wait_until
from support.web import LocalWeb


def options_of(*arguments):
    with load_command("crawl").make_context("crawl", ["names.txt", *map(str, arguments)]) as context:
        return context.params


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.txt"], "missing.txt: no such file"),
        (["empty.txt"], "empty.txt: no domain names"),
        (["empty.txt", "--delay", "-1"], "--delay"),
        (["empty.txt", "--timeout", "nan"], "--timeout"),
        (["empty.txt", "--networks", "10.0.0.0/33"], "10.0.0.0/33"),
        (["empty.txt", "--nameserver", "dns.example"], "--nameserver"),
        (["empty.txt", "--contact", "http://a.it/\r\nX: y"], "--contact"),
        (["empty.txt", "--dealy", "1"], "--delay"),
    ],
)
def test_wrong_input_gets_one_line_and_status_2(tmp_path, arguments, cause):
    (tmp_path / "empty.txt").write_text("# nothing\n\n")
    [line] = run("crawl", *arguments, "--db", "census.db", cwd=tmp_path, status=2).stderr.splitlines()
    assert cause in line


def test_a_bad_name_gets_one_line_and_status_2():
    [line] = run("not a\x1b[2J name", program="classify-domain", status=2).stderr.splitlines()
    assert "not a" in line
    assert "\x1b" not in line


def test_classify_domain_explains_a_url_and_prints_records():
    with LocalWeb() as web:
        web.add("cantina.it", small_site(title="Cantina [red]\x1b[2J\x9b Rossa"))
        web.add("vendo.it", FOR_SALE)
        names = ("HTTP://WWW.Cantina.IT/storia", "vendo.it", *web.options)
        text = run(*names, program="classify-domain", env=web.environment).stdout
        lines = run(*names, "cantina.it", "--json", program="classify-domain", env=web.environment).stdout
        line = command_line(*names, "--contact", "http://registry.example/", program="classify-domain")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(line, env={**os.environ, **web.environment}, **pipes) as under_head:
            under_head.stdout.close()
            assert (under_head.stderr.read(), under_head.wait()) == (b"", 0)
    assert "100%" not in text
    for expected in ("cantina.it  active", "[red]", "Dictionary", "SVM", "vitivinicola", "└── Storia", "(for-sale)"):
        assert expected in text
    assert not {"\x1b", "\x9b"} & set(text + lines)
    assert [(r["domain"], r["category"]) for r in map(json.loads, lines.splitlines())] == [
        ("cantina.it", "wine"),
        ("vendo.it", None),
        ("cantina.it", "wine"),
    ]


def test_reclassify_shows_changes_before_it_makes_them(db, tmp_path):
    with LocalWeb() as web:
        web.add("studio.it", small_site(LAW))
        web.add("cantina.it", small_site())
        night(db, web, write_list(tmp_path, web.domains))
    before = export(db)
    # Named like our own package, and in the folder where the user stands.
    own = tmp_path / "dictionaries/taxonomies/agrifood"
    own.mkdir(parents=True)
    (own / "taxonomy.toml").write_text('[categories.law]\nname = "Law"\n')
    (own / "law.txt").write_text("[it positive]\n+studio legale, +avvocato, +tribunale, +diritto civile, successione\n")
    line = ("reclassify", "--db", db, "--dictionaries", "dictionaries", "--workers", 1)

    assert "non-agrifood -> law  (studio.it)" in run(*line, cwd=tmp_path).stdout
    assert export(db) == before
    run(*line, "--apply", cwd=tmp_path)
    after = export(db)
    assert (after["studio.it"]["category"], after["cantina.it"]["category"]) == ("law", "wine")
    assert after["studio.it"]["seen_at"] == before["studio.it"]["seen_at"]
    assert after["cantina.it"]["version"] != before["cantina.it"]["version"]


def test_the_command_line_wins_over_the_environment_and_that_over_the_file(tmp_path, monkeypatch):
    file = tmp_path / "census.toml"
    text = 'db = "c.db"\r\ndelay = 1\r\ntimeout = 2\r\nDNS_rate = 3\r\nnetworks = "10.0.0.0/8"\r\n'
    file.write_text(text + "[crawl]\r\nsample = 4\r\nlog-format = 'JSON'\r\n", encoding="utf-16")
    monkeypatch.setenv("TLD_CENSUS_TIMEOUT", "20")
    monkeypatch.setenv("TLD_CENSUS_DELAY", "10")
    found = options_of("--config", file, "--delay", "100")
    assert (found["delay"], found["timeout"], found["dns_rate"], found["sample"]) == (100, 20, 3, 4)
    assert found["log_format"] == "json"
    assert (found["db"], list(map(str, found["networks"]))) == (str(tmp_path / "c.db"), ["10.0.0.0/8"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("dealy = 1", "unknown key 'dealy'; did you mean 'delay'"),
        ("[crwal]\ndelay = 1", "unknown table 'crwal'; did you mean 'crawl'"),
        ("[crawl]\nformat = 'csv'", r"unknown \[crawl\] key 'format'"),
        ("delay = 'slow'", "'delay': 'slow' is not a number"),
        ("\ndelay 1", "line 2"),
        ("dns-rate = 1\nDNS_rate = 2", "'dns-rate' is given twice"),
        ("networks = [['10.0.0.0/8']]", "'networks' takes text"),
        ('db = "a\\u0000b"', "'db' takes text"),
        ("opt-out = '~nobody-here/file'", "'opt-out': .*does not exist"),
    ],
)
def test_a_mistake_in_the_settings_file_is_named(tmp_path, text, cause):
    (tmp_path / "census.toml").write_text(text)
    with pytest.raises(InputError, match=f"census.toml: .*{cause}"):
        options_of("--db", "c.db", "--config", tmp_path / "census.toml")


def test_a_mistyped_command_or_variable_is_named_with_the_nearest():
    warning, error = run(
        "reprot", env={"TLD_CENSUS_OPTOUT": "x", "TLD_CENSUS_DELAY": "1"}, status=2
    ).stderr.splitlines()
    assert "TLD_CENSUS_OPTOUT is no option, and is ignored; did you mean TLD_CENSUS_OPT_OUT?" in warning
    assert "Did you mean 'report'?" in error


@pytest.mark.parametrize("name", command_names())
def test_each_command_has_an_example(name):
    command = load_command(name)
    for leaf in command.commands.values() if isinstance(command, click.Group) else [command]:
        assert "Example" in leaf.help


def test_help_loads_nothing_heavy():
    imports = run("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "sqlalchemy", "aiohttp", "rich", "jinja2"}


def test_a_password_reaches_no_error_and_no_process_title():
    db = f"postgresql://census:segreto@127.0.0.1:{free_port()}/census"
    assert "segreto" not in run("export", "--db", db, status=1).stderr
    strays = (
        db,
        "postgresql://me@server:segreto@host/db",
        "redis://:molto segreto@host",
        "postgres://h?password=segreto",
    )
    assert "segreto" not in run("export", "--db", "x.db", *strays, status=2).stderr


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        ("RuntimeError('redis://:' + 'segreto@host \\x1b[2J')", "RuntimeError: redis://:***@host  [2J"),
        ("BrokenPipeError(32, 'Broken pipe')", "error: Broken pipe"),  # Of a socket: its output is still read.
        ("MemoryError", "error: out of memory"),
    ],
)
def test_a_fault_of_ours_fails_the_command_safely(error, shown):
    program = f"from registry.cli.main import _run, click\n@click.command()\ndef f(): raise {error}\n_run(f, 'f')"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.splitlines()[-1].strip()) == (1, shown)


def test_a_password_leaves_the_process_title(postgres):
    db = postgres.new_database().replace("census@", "census:segreto@")
    # It waits for its list on standard input.
    with subprocess.Popen(command_line("crawl", "-", "--db", db), stdin=subprocess.PIPE) as process:
        title = Path(f"/proc/{process.pid}/cmdline")
        wait_until(lambda: b"census:***@" in title.read_bytes())
        assert b"segreto" not in title.read_bytes()


def test_output_is_whole_or_untouched(tmp_path):
    target = tmp_path / "report.txt"
    target.write_text("yesterday")

    def fail_half_way():
        with text_output(target) as file:
            file.write("today")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail_half_way()
    assert (target.read_text(), list(tmp_path.iterdir())) == ("yesterday", [target])
    with text_output(target) as file:
        file.write("però")
    assert target.read_text(encoding="utf-8") == "però"


def test_a_closed_pipe_is_no_error():
    with subprocess.Popen(command_line("--help"), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
