"""What the source may use, beyond the layers that `make lint` holds (pyproject.toml lists those)."""

import ast

from tests.rig.basics import ROOT

PACKAGE = ROOT / "stream/newsieve"


def trees(*folders):
    return {path: ast.parse(path.read_text()) for folder in folders for path in folder.rglob("*.py")}


def imported(tree):
    nodes = list(ast.walk(tree))
    names = {f"{n.module}.{name.name}" for n in nodes if isinstance(n, ast.ImportFrom) for name in n.names}
    return names | {name.name for n in nodes if isinstance(n, ast.Import) for name in n.names}


def test_the_core_never_asks_for_the_date():
    core = trees(*(PACKAGE / part for part in ("contract", "novelty", "queries", "state", "stories", "text")))
    for path, tree in core.items():
        asked = {getattr(node.func, "attr", "") for node in ast.walk(tree) if isinstance(node, ast.Call)}
        assert asked.isdisjoint({"now", "today", "utcnow"}), path


def test_aiokafka_is_never_imported():
    assert not [
        name for tree in trees(PACKAGE).values() for name in imported(tree) if name.startswith("aiokafka")
    ]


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
