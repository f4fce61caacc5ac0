"""The manual is true: its commands run, its links lead somewhere, and its limits are the code's."""

import importlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import click
import pytest

from classify.model import FORMAT as MODEL_FORMAT
from registry import public
from registry.cli.main import all_commands, load_command
from registry.reports.figures import FORMAT as REPORT_FORMAT
from registry.store.migrate import known_revisions
from support.archives import WINE, cdx_line, http, record, write_cdx, write_warc
from support.commands import invoke

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r'\[([^\]]*)\]\(([^)\s]+)(?: "(\w+)")?\)')
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
# These need the network, or run until they are stopped. They are parsed here, and run by tests of their own.
NOT_RUN = {"classify-domain", "crawl", "doctor", "plan", "serve", "--serve", "structure", "worker"}
INSTALLING = ("make ", "python3 -m venv ", "pip ", ". ")
UNITS = {"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "GB": 10**9, "million": 10**6, "hours": 3600}


def leaves(commands, prefix=""):
    for name, command in commands.items():
        if isinstance(command, click.Group):
            yield from leaves(command.commands, f"{name} ")
        else:
            yield prefix + name, command


COMMANDS = dict(leaves(all_commands()))
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def blocks(page, *kinds):
    return [code for kind, code in FENCE.findall(page.read_text("utf-8")) if kind in kinds]


def lines(page, *kinds):
    return [line.removeprefix("$ ") for code in blocks(page, *kinds) for line in code.replace("\\\n", "").splitlines()]


def calls(line):
    """The arguments of each of our commands in a line of shell, as `tld-census` would get them."""
    for part in re.split(r" (?:\||--|&&) ", line):
        if re.match(r"\s*(\S*/)?(tld-census|classify-domain) ", part):
            program, *arguments = shlex.split(part.partition(" > ")[0], comments=True)
            yield arguments if program.endswith("tld-census") else ["classify-domain", *arguments]


def parse(arguments):
    """Fails as the command would on a wrong option or value, but looks at no file."""
    if "--help" in arguments or "--version" in arguments:
        return
    size = 1 if arguments[0] in COMMANDS else 2
    command = COMMANDS[" ".join(arguments[:size])]
    context = click.Context(command)
    values, extra, _ = command.make_parser(context).parse_args([word for word in arguments[size:] if word != "..."])
    assert not extra, arguments
    for param in command.params:
        value = values.get(param.name)
        if not isinstance(value, str | list | tuple):
            assert not param.required or "--config" in arguments, (param.name, arguments)
        elif not isinstance(param.type, click.Path) and not re.search(r"[{$]", str(value)):
            param.type_cast_value(context, value)


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("demo")
    invoke("demo", "--keep", made / "census.db")
    return made


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Where a reader stands: beside the archives that the docs name."""
    (tmp_path / "crawl-2014").mkdir()
    write_warc(tmp_path / "crawl-2014/1.warc.gz", [record("http://poggio.it/", http(WINE))])
    write_cdx(tmp_path / "index-2009.cdx.gz", [cdx_line(f"http://vini.it/montalcino/{page}") for page in "abc"])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name)
def test_the_examples_run(page, demo_folder, folder):
    """In the order of the page, on the demo's store."""
    shutil.copytree(demo_folder, folder, dirs_exist_ok=True)
    for line in lines(page, "sh"):
        found = list(calls(line))
        if not line.strip() or line.startswith(INSTALLING) or line == "tld-census demo --keep census.db":
            continue
        if any(arguments[0] in NOT_RUN or "--serve" in arguments for arguments in found):
            continue
        if len(found) == 1 and not re.search(r"[|<>*$&]", line):
            invoke(*found[0])
        else:
            done = subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True, text=True, check=False)
            assert done.returncode == 0, (line, done.stderr)
    for code in blocks(page, "python"):
        exec(code, {})


@each_page
def test_every_command_shown_parses(page):
    for line in lines(page, "sh", "text", "console", ""):
        for arguments in calls(line):
            parse(arguments)
    for code in blocks(page, "toml"):
        tomllib.loads(code)
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE)
    assert set(re.findall(r"(?:^|`)make ([\w-]+)(?:`|$| +#)", page.read_text("utf-8"), re.MULTILINE)) <= set(targets)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_help_parse(name):
    examples = [arguments for line in COMMANDS[name].help.splitlines() for arguments in calls(line)]
    assert examples
    for arguments in examples:
        parse(arguments)


@pytest.mark.parametrize(
    "line", ["crawl x --db y --dealy 1", "export --db y --format xml", "status", "status x --db y"]
)
def test_a_wrong_example_would_be_noticed(line):
    with pytest.raises((click.UsageError, AssertionError)):
        parse(line.split())


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_and_option_is_in_the_reference(name):
    sections = dict(
        re.findall(r"^##+ `?([\w -]+)`?\n(.*?)(?=^##|\Z)", text_of("commands.md"), re.MULTILINE | re.DOTALL)
    )
    section = sections[name]
    if "#fetching" in section:
        section += sections["Fetching"]
    if "#filters" in section:
        section += sections["Filters"]
    options = (param for param in COMMANDS[name].params if isinstance(param, click.Option) and not param.hidden)
    assert {max(option.opts, key=len) for option in options} - {"--config"} <= set(OPTION.findall(section))


@each_page
def test_each_option_named_exists(page):
    known = {"--help", "--version"} | {opt for command in COMMANDS.values() for p in command.params for opt in p.opts}
    ours = ("--", "tld-census ", *(f"{name} " for name in COMMANDS))
    spans = [span for span in re.findall(r"`([^`]+)`", prose(page)) if span.startswith(ours)]
    scripts = "".join(path.read_text("utf-8") for path in ROOT.glob("benchmarks/*.py"))
    assert {option for option in OPTION.findall(" ".join(spans)) if f'"{option}"' not in scripts} <= known


def test_the_settings_example_is_accepted(tmp_path):
    (tmp_path / "opt-out.txt").touch()
    for page in (ROOT / "docs/reference.md", ROOT / "docs/quick-start.md"):
        (tmp_path / "census.toml").write_text(blocks(page, "toml")[0], "utf-8")
        with load_command("crawl").make_context("crawl", ["x", "--config", str(tmp_path / "census.toml")]) as context:
            assert context.params["contact"] == "https://registry.example/census"


def test_the_public_names_and_format_versions_are_as_documented():
    reference = text_of("reference.md")
    assert all(f"`{name}" in reference for name in public.__all__)
    for kind, version in (("Store", known_revisions()[-1]), ("Model", MODEL_FORMAT), ("Report", REPORT_FORMAT)):
        assert re.search(rf"^\| {kind}[^|]*\| {version} \|", reference, re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_and_paths_lead_somewhere(page):
    for _, target, _ in LINK.findall(prose(page)):
        if "://" not in target:
            name, _, anchor = target.partition("#")
            linked = page.parent / name if name else page
            assert linked.exists(), target
            assert not anchor or anchor in anchors(linked), target
    folders = "benchmarks|classify|crawler|deploy|dictionaries|docs|registry|structure|tests|training"
    for path in re.findall(rf"(?<![\w/.-])((?:{folders})/[\w./*-]*[\w*])", page.read_text("utf-8")):
        assert list(ROOT.glob(path)), path


def test_the_readme_lists_every_page():
    linked = {target for _, target, _ in LINK.findall(prose(PAGES[0]))}
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= linked


def stated_limits():
    links = LINK.findall(text_of("limits.md"))
    return [(value, target.removeprefix("../"), constant) for value, target, constant in links if constant]


def test_each_limit_has_the_codes_value():
    wrong = []
    for value, path, constant in stated_limits():
        number, _, unit = value.replace(",", "").partition(" ")
        module = importlib.import_module(path.removesuffix(".py").removesuffix("/__init__").replace("/", "."))
        if float(number) * UNITS.get(unit, 1) != getattr(module, constant):
            wrong.append((path, constant, value, getattr(module, constant)))
    assert not wrong


def test_each_limit_that_refuses_input_is_stated():
    stated = {constant for _, _, constant in stated_limits()}
    sources = (
        path
        for package in ("crawler", "classify", "registry", "dictionaries")
        for path in ROOT.glob(f"{package}/**/*.py")
    )
    refusing = {name for path in sources for name in re.findall(r"InputError\(.*?\{(MAX_\w+)", path.read_text("utf-8"))}
    assert refusing
    assert refusing <= stated
