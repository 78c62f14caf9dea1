"""Imports point one way, and the core knows nothing of Kafka, asyncio or the clock."""

import ast

import pytest

from tests.rig.basics import ROOT

PACKAGE = ROOT / "stream/newsieve"
LAYERS = [
    {"errors", "compiled"},
    {"text"},
    {"events", "rows", "features"},
    {"scoring"},
    {"stories"},
    {"stages", "queries", "settings"},
    {"runtime", "scorer"},
    {"report", "sources"},
    {"service", "training"},
    {"cli"},
]
OUTSIDE = {"faust", "aiokafka", "confluent_kafka", "asyncio", "time"}


@pytest.mark.parametrize(
    ("depth", "part"), [(depth, part) for depth, parts in enumerate(LAYERS) for part in sorted(parts)]
)
def test_imports(depth, part):
    files = [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]
    nodes = [node for path in files for node in ast.walk(ast.parse(path.read_text()))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    assert files
    assert {module.split(".")[1] for module in modules if module.startswith("newsieve.")} <= set().union(
        *LAYERS[: depth + 1]
    )
    assert depth > 5 or OUTSIDE.isdisjoint(module.split(".")[0] for module in modules)
    assert depth > 5 or {"now", "today", "utcnow"}.isdisjoint(getattr(node, "attr", "") for node in nodes)


def trees(*folders):
    return {path: ast.parse(path.read_text()) for folder in folders for path in folder.rglob("*.py")}


def imported(tree):
    nodes = list(ast.walk(tree))
    names = {f"{n.module}.{name.name}" for n in nodes if isinstance(n, ast.ImportFrom) for name in n.names}
    return names | {name.name for n in nodes if isinstance(n, ast.Import) for name in n.names}


def test_aiokafka_is_never_imported_and_faust_only_by_the_app():
    users = {"aiokafka": set(), "faust": set()}
    for path, tree in trees(PACKAGE).items():
        for name in imported(tree):
            users.get(name.split(".")[0], set()).add(path.name)
    assert users == {"aiokafka": set(), "faust": {"app.py", "embedding.py"}}


def test_no_private_name_of_faust_is_used_or_overridden():
    """A private name may only be one that the file gives to itself, and that Faust's classes do not have."""
    import faust
    from faust.app.base import BootStrategy
    from faust.stores.base import Store

    theirs = {name for kind in (faust.App, faust.Table, Store, BootStrategy) for name in dir(kind)}
    for path, tree in trees(PACKAGE, ROOT / "benchmarks").items():
        if any(name.split(".")[0] == "faust" for name in imported(tree)):
            assert [name for name in imported(tree) if "._" in name] == []
            for node in ast.walk(tree):
                name = getattr(node, "attr", None) or getattr(node, "name", None) or getattr(node, "id", "")
                if name.startswith("_") and not name.endswith("__"):
                    assert name not in theirs, (path, name)
                    assert not isinstance(node, ast.Attribute) or ast.unparse(node.value) == "self", (
                        path,
                        name,
                    )
