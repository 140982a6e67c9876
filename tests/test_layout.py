"""Imports point one way along the signal."""

import ast

from tests.support import ROOT

LAYERS = [
    {"errors", "dsp", "fourier", "samples", "units", "names", "pmt", "hosts", "atomic", "progress"},
    {"events", "companion"},
    *(
        {name}
        for name in ("synth", "sources", "detect", "encoder", "learn", "augment", "store", "sinks", "pipeline", "api")
    ),
    {"simulation", "doctor", "web", "study"},
    {"demo", "__init__"},
    {"cli", "__main__"},
]


def test_no_module_imports_from_a_later_stage():
    rank = {name: index for index, layer in enumerate(LAYERS) for name in layer}
    for path in (ROOT / "llmaug_edge").rglob("*.py"):
        own = path.relative_to(ROOT / "llmaug_edge").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("llmaug_edge."):
                assert rank[node.module.split(".")[1]] <= rank[own], f"{path} imports {node.module}"
