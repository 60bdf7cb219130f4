from pathlib import Path
from typing import Annotated

import pytest
import typer

from tersely.cli import options
from tersely.cli.main import app
from tersely.cli.steps import find_commands
from tersely.pipelines.building.paths import would_hold
from tersely.pipelines.building.recipe import read_recipe

COMMANDS = find_commands(typer.main.get_command(app))
STEP = '[steps.short]\ncommand = "compress"\ninputs = "in"\nmethod = "lead"\n'
EVALUATE = '[steps.evaluate]\ninputs = "in"\nmethod = "lead"\n'


def words(tmp_path, content):
    path = tmp_path / "recipe.toml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [one.prefix + one.value for one in read_recipe(str(path), COMMANDS).steps[-1].arguments]


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("[steps.compress]\nmax-words = 5\nguards = false", ["--max-words=5", "--no-guards"]),
        ("[steps.compress]\nno_guards = true\nsentences = false", ["--no-guards"]),
        (
            "[steps.compress]\ncolumns = ['a', 'b']\nprotect = ['-x=', '@y']",
            ["--protect=-x=", "--protect=@y", "--columns=a,b"],
        ),
        (
            "[steps.compress]\noptions = {seed = 1, a = '1', b = 'x'}",
            ["--option=seed=1", '--option=a="1"', "--option=b=x"],
        ),
        ("[steps.align]\nsplit = [80, 10, 10]", ["--split=80,10,10"]),
        (
            "[steps.evaluate]\nmodel = {a = 'm\\1'}\nsystems = ['b=~x/y']",
            ["--model=a=m/1", "--system=b=~x/y"],
        ),
        ("[steps.x]\ncommand = 'ratings export'\nraters = 2", ["--raters=2"]),
    ],
)
def test_keys_become_the_commands_own_options(tmp_path, step, expected):
    assert words(tmp_path, step + "\ninputs = 'in'") == ["in", *expected]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff[steps.lm]\r\ninputs = 'data\\new'\r\n",
        '[steps.lm]\rinputs = ".\\\\data\\\\new\\\\"',
        '[Steps.a]\n  Command = " LM "\n\n\tINPUTS = [" data/new/ ",]  # ours',
        'steps.lm = { inputs = "${FOLDER}/new" }',
    ],
)
def test_a_recipe_may_be_saved_and_typed_in_the_usual_ways(tmp_path, monkeypatch, content):
    monkeypatch.setenv("FOLDER", "data")
    assert words(tmp_path, content) == ["data/new"]


def test_a_path_may_start_at_home(tmp_path):
    assert words(tmp_path, "[steps.lm]\ninputs = '~/in'") == [(Path.home() / "in").as_posix()]


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("kepp = 3\n" + STEP, "no top-level key 'kepp'. Did you mean 'keep'?"),
        ("keep = 0\n" + STEP, "keep is 0"),
        ("format_version = 2\n" + STEP, "Upgrade"),
        ("", "It needs steps"),
        ("[[steps]]\ncommand = 'lm'", "[steps.compressed]"),
        ("[steps.'../x']\ncommand = 'lm'", "Its name becomes a folder's"),
        ("[steps.x]\ncommand = 'compres'", "Did you mean 'compress'?"),
        ("[steps.x]\ncommand = 'build'", "no command 'build'"),
        ("[steps.compress]\nrate = 0.5", "It needs `inputs`"),
        (STEP + "rat = 0.5", "step short: There is no compress option 'rat'. Did you mean 'rate'?"),
        (STEP + "[steps.report]\ninputs = '@short'\ngates.min_rows = 1", "report has nothing to judge"),
        (STEP + "keep = 3", "keep belongs at the top"),
        (STEP + "output = 'x'", "takes no 'output'"),
        (STEP + "max-words = 1\nmax_words = 2", "given twice"),
        (STEP + "rate = 'half'", "rate"),
        (STEP + "rate = 60", "rate is 60"),
        (STEP + "rate = [0.5, 0.6]", "takes one value"),
        (STEP + "sentences = 'no'", "true or false"),
        (STEP + "sentences = True", "in lower case"),
        (STEP + "rate = 0,5", "as in 0.6"),
        (STEP + "model = “x”", "straight quotation marks"),
        (STEP + 'model = "C:\\models"', "single quotation marks"),
        (STEP + 'model = "models\\new"', "control character"),
        (STEP + "model = 'C:\\models'", "Windows drive"),
        (STEP + "model = '${NOT_SET}/model'", "NOT_SET is not set"),
        (STEP + "gates.max_rejected = 5", "a share from 0 to 1"),
        (STEP + "gates.rejected = 0.1", "Did you mean 'max_rejected'?"),
        (STEP + "gates.min_score.token_f1 = 0.5", "compress gives no score"),
        (EVALUATE + "gates.min_score = 0.5", "must name its metric"),
        (EVALUATE + "metric = 'ssa'\ngates.min_score.token_f1 = 0.5", "no metric in this step"),
        (EVALUATE + "gates.system = 'ours'", "no system in this step"),
        (STEP + "model = '@short'", "cycle: short needs short"),
        (STEP + "model = '@count'\n[steps.count]\ninputs = '@short'", "cycle: short needs count needs short"),
        (STEP + "[steps.lm]\ninputs = '@shrot'", "Did you mean 'short'?"),
        (STEP + "[steps.lm]\ninputs = '@short/document'", "Did you mean 'documents'?"),
        (STEP + "[steps.lm]\ninputs = 'missing'", "step lm: inputs: There is no file in"),
        (STEP + "[steps.lm]\ninputs = 'in/*.csv'", "There is no file in"),
        (STEP + "[steps.lm]\ninputs = '.'", "takes in the output"),
        (STEP + "[steps.lm]\ninputs = 'in'\ntext_field = 'body'", "has no field 'body'"),
        (STEP + "[steps.lm]\ninputs = '@short/documents'\norder = 9", "step lm: --order is 9"),
        (STEP + "[steps.compress]\ninputs = 'in'\nmodel = '@short'\nrate = 60", "rate is 60"),
        ("beam = ['--runner=DaskRunner']\n" + STEP, "DaskRunner"),
        (STEP + "[steps.lm]\ninputs = 'nowhere://bucket/in'", "nowhere://"),
    ],
)
def test_a_fault_is_reported_before_anything_runs(local, recipe, message):
    local.recipe(steps=recipe)
    summary = local.build(status=2)
    assert message in summary["error"]
    assert (summary["status"], local.processed, local.builds()) == ("invalid", [], [])


def test_a_recipe_in_another_encoding_is_refused(local):
    local.write("recipe.toml", STEP.encode("utf-16"))
    assert "Save it as UTF-8" in local.build(status=2)["error"]


def test_paths_start_at_the_recipe_but_the_command_lines_start_here(local, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    summary = local.build("-o", "elsewhere", "--summary", "summary.json")
    assert summary["folder"].startswith((tmp_path.resolve() / "elsewhere").as_posix())
    assert (Path.cwd(), (tmp_path / "summary.json").exists()) == (tmp_path.resolve(), True)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (".", True),
        ("**/*.csv", True),
        ("*", True),
        ("out", True),
        ("*.csv", False),
        ("outer", False),
        ("out/latest/a", False),
    ],
)
def test_an_input_that_would_take_in_the_builds_is_known(path, expected):
    assert would_hold(path, "out") == expected


def test_a_new_command_is_a_step_as_soon_as_it_is_registered(local, monkeypatch):
    def shout(
        page: Annotated[str, typer.Argument()],
        output: options.Output = None,
        extra: Annotated[str, typer.Option(metavar="FILE")] = "",
    ):
        Path(output).mkdir(parents=True)
        Path(output, "loud.txt").write_text((Path(page).read_text() + Path(extra).read_text()).upper())

    monkeypatch.setattr(app, "registered_commands", list(app.registered_commands))
    app.command()(shout)
    local.recipe(steps="[steps.shout]\npage = 'a.txt'\nextra = 'b.txt'")
    for word in ("one", "two"):
        local.write("a.txt", "a ")
        local.write("b.txt", word)
        local.build()
        assert Path(local.output, "latest/shout/loud.txt").read_text() == f"A {word.upper()}"


def test_the_commands_that_write_results_are_steps():
    assert COMMANDS.keys() >= {"align", "compress", "count", "evaluate", "lm", "report", "summarize", "train"}


def test_the_shipped_recipe_passes_its_checks(local):
    local.write("recipe.toml", (Path(__file__).parents[2] / "recipes/nightly.toml").read_bytes())
    local.write("articles/a.csv", "article,abstract\nThe old bridge fell.,The bridge fell.\n")
    local.write("collection/a.txt", "The old bridge fell.")
    local.build("--dry-run")
    assert [line.split()[0] for line in local.printed.splitlines()] == [
        "pairs",
        "model",
        "scores",
        "compressed",
    ]
