"""Imports point only down the layers, and the library never imports Beam."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LAYERS = ["cli", "pipelines", "transforms", "tersely", "schemas"]  # from the top
ENTRY_POINT = ROOT / "tersely/__main__.py"


def imported_names(source, package):
    """Those inside functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def lowest_layer_allowed(name):
    top, second, *_ = *name.split("."), None
    if top == "tersely":
        return second if second in LAYERS else "tersely"
    return "transforms" if top == "apache_beam" else LAYERS[-1]


def wrong_imports(source, folders):
    package = ".".join(folders if folders[0] == "tersely" else ("tersely", *folders))
    above = LAYERS[: LAYERS.index(folders[0])]
    return [name for name in imported_names(source, package) if lowest_layer_allowed(name) in above]


@pytest.mark.parametrize("layer", LAYERS)
def test_no_module_imports_from_a_layer_above(layer):
    wrong = {
        path: wrong_imports(path.read_bytes(), path.relative_to(ROOT).parent.parts)
        for path in (ROOT / layer).rglob("*.py")
        if path != ENTRY_POINT
    }
    assert wrong
    assert {path: names for path, names in wrong.items() if names} == {}


@pytest.mark.parametrize(
    ("layer", "source", "wrong"),
    [
        ("tersely", "def run():\n import apache_beam as beam", ["apache_beam"]),
        ("tersely", "from tersely import budget, schemas, transforms", ["tersely.transforms"]),
        ("transforms", "from ..pipelines.job import Job\nimport apache_beam", ["tersely.pipelines.job.Job"]),
        ("schemas", "import pyarrow, tersely.errors", ["tersely.errors"]),
    ],
)
def test_the_check_sees_each_way_to_import(layer, source, wrong):
    assert wrong_imports(source, (layer,)) == wrong
