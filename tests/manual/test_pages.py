"""What can be checked on every page without running anything."""

import inspect
import re
import tomllib
from pathlib import Path
from urllib.parse import unquote

import pytest
import typer

import tersely
import tersely.transforms
from tersely.cli.main import app
from tersely.methods import NAMES
from tersely.pipelines import beam_options

ROOT = Path(__file__).parents[2]


def leaves(group, words=()):
    for word, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from leaves(command, (*words, word))
        else:
            yield (*words, word), command


@pytest.fixture(scope="module")
def commands():
    found = dict(leaves(typer.main.get_command(app)))
    for command in found.values():
        for parameter in command.params:
            parameter.callback = None  # One would fetch the models that an example names in a bucket.
    return found


def fault(commands, arguments, whole=True):
    """What the command line would say. A mention in running text may lack arguments, or have placeholders."""
    ours = arguments[: arguments.index("--")] if "--" in arguments else arguments
    name = next((name for name in commands if name == tuple(ours[: len(name)])), None)
    if name is None:
        is_mention = ours[0] in ("COMMAND", "--version") or any(name[:1] == tuple(ours) for name in commands)
        return None if is_mention and not whole else "no such command"
    command, rest = commands[name], ours[len(name) :]
    try:
        if whole:
            command.make_context(command.name, list(rest)).close()
        else:
            command.make_parser(typer.Context(command)).parse_args(list(rest))
    except Exception as error:  # Typer's own types are private.
        return error.format_message()
    if whole and (for_beam := arguments[len(ours) + 1 :]) and (unknown := beam_options.parse(for_beam)[1]):
        return f"no such option of Beam's: {unknown}"
    methods = {value.rpartition("=")[2] for at, value in enumerate(rest[1:]) if rest[at] == "--method"}
    unknown = [method for method in methods if method not in NAMES and not method.isupper()]
    return f"no such method: {unknown}" if unknown else None


def broken_links(manual, page, links):
    pages = {other.path: other for other in manual.values()}
    for link in links:
        path, _, anchor = unquote(link).partition("#")
        target = (page.path.parent / path).resolve() if path else page.path
        is_there = target.exists() and target.is_relative_to(ROOT)
        if not is_there or (anchor and anchor not in pages[target].anchors()):
            yield link


def test_every_command_parses(page, commands):
    lines = dict.fromkeys(page.code_spans, False)
    for block in page.blocks:
        variables = dict(re.findall(r'^(\w+)="([^"]*)"', block.content, re.MULTILINE))
        for line, _ in page.commands(block) if block.info in ("", "sh", "console") else ():
            for name, value in variables.items():
                line = line.replace(f"${name}", value)
            # With its [--optional parts]. A synopsis, such as PAIRS..., has placeholders for values.
            lines[re.sub(r"\[(-[^]]*)]", r"\1", line)] = not re.search(r"[A-Z]\.\.\.", line)

    calls = {line: call for line in lines if (call := page.call(line))}
    faults = {line: fault(commands, call.arguments, lines[line]) for line, call in calls.items()}

    assert len(calls) >= len(set(re.findall(r"^(?: {4}|\$ )?tersely .*", page.text, re.MULTILINE)))
    assert {line: message for line, message in faults.items() if message} == {}


def test_every_link_resolves(page, manual):
    assert list(broken_links(manual, page, page.links())) == []


def test_the_scripts_targets_and_extras_that_it_names_exist(page):
    code = "\n".join([*page.code_spans, *(block.content for block in page.blocks)])
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    scripts = re.findall(r"(?<![\w/])(?:benchmarks|tests|deploy|pipelines)/[\w/-]+\.(?:py|sh|yaml)\b", code)

    assert [script for script in scripts if not (ROOT / script).exists()] == []
    assert set(re.findall(r"^make ([\w-]+)", code, re.MULTILINE)) <= set(targets)
    assert set(re.findall(r"pip install (?:-e )?'[\w.]+\[(\w+)]'", code)) <= set(extras)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tersely compres --rate 0.6", "no such command"),
        ("cat a.txt | tersely compress --ratio 0.6 | less", "--ratio"),
        ("tersely compress \\\n  --rate most < a.txt", "--rate"),
        ("tersely summarize < a.txt  # --max-words 60", "--max-words"),
        ("tersely ratings export scores --rate 0.6", "--rate"),
        ("tersely evaluate a.jsonl --method mine=nueral -o b", "nueral"),
        ("tersely compress a.csv -o b -- --runner=FlinkRunner --flink_mister=c", "flink_mister"),
    ],
)
def test_a_wrong_command_is_noticed(manual, commands, line, message):
    assert message in fault(commands, manual["README.md"].call(line).arguments)


def test_a_wrong_link_is_noticed(manual):
    wrong = ["gone.md", "python.md#gone", "#gone", "../.."]
    right = ["../LICENSE", "discourse.md#when-they-dont-fit", "#make-targets"]

    assert list(broken_links(manual, manual["docs/commands.md"], wrong + right)) == wrong


def test_each_page_is_in_the_readmes_index_or_that_of_the_methods(manual):
    links = [*manual["README.md"].links(), *manual["docs/methods.md"].links()]
    listed = {Path(link.partition("#")[0]).name for link in links}

    assert {path.name for path in ROOT.glob("docs/*.md")} - listed == set()


def test_every_command_and_option_is_documented(manual, commands):
    def flags(*names):
        return set(re.findall(r"--[\w-]+", "".join(manual[name].text for name in names)))

    def missing(command, known):
        options = [{*one.opts, *one.secondary_opts} for one in command.params if one.opts[0].startswith("-")]
        return [spellings for spellings in options if not spellings & known]

    anywhere = flags(*manual)
    assert {name[0] for name in commands} <= set(manual["docs/commands.md"].code_spans)
    assert missing(commands["compress",], flags("docs/commands.md")) == []
    assert {name: found for name, one in commands.items() if (found := missing(one, anywhere))} == {}


def test_every_public_name_setting_and_method_is_documented(manual):
    names = {*tersely.__all__, *tersely.transforms.__all__, *inspect.signature(tersely.Compressor).parameters}
    names |= {name for name in [*vars(tersely.Compressor), *vars(tersely.Result)] if not name.startswith("_")}

    assert names - set(re.findall(r"\w+", " ".join(manual["docs/python.md"].code_spans))) == set()
    assert set(NAMES) <= set(manual["docs/methods.md"].code_spans)
