"""Imports point one way along the signal."""

import ast

from tests.support import ROOT

PACKAGE = ROOT / "llmaug_edge"
# A folder may import from its own line and from those above it. Names that share a line may not import each other.
LAYERS = """
core
recipes
synth
formats words
sources
detect
measure
bits
catalogue
encoder
learn
augment
store
sinks
training
survey
stream
batch
site
api
__init__
web study demo install
cli
__main__
"""
RANKS = {name: rank for rank, line in enumerate(LAYERS.splitlines()) for name in line.split()}


def imported_parts(source):
    """The folders of the package that this source imports from, however it spells the import."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for top, part, *_ in (f"{name}.".split(".") for name in names):
            if top == "llmaug_edge":
                yield part if part in RANKS else "__init__"


def test_every_spelling_of_an_import_is_seen():
    source = "from llmaug_edge import web, Site\nimport llmaug_edge.cli.options\nfrom llmaug_edge.core import dsp"
    assert list(imported_parts(source)) == ["web", "__init__", "cli", "core"]


def test_no_module_imports_from_a_later_stage():
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for part in imported_parts(path.read_text()):
            assert part == own or RANKS[part] < RANKS[own], f"{path} imports {part}"


def test_the_docs_and_the_tests_follow_the_folders():
    folders = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert {path.parent.name for path in ROOT.glob("tests/*/test_*.py")} <= folders
    assert [name for name in folders if f"`{name}`" not in (ROOT / "docs/architecture.md").read_text()] == []
