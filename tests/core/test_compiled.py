import os
import subprocess
import sys

from tests.support import ROOT

LOOP = """
from llmaug_edge.core.compiled import compiled
from llmaug_edge.helper import step

@compiled
def stepped(value):
    return step(value)
"""
HELPER = """
from llmaug_edge.core.compiled import inner

@inner
def step(value):
    return value + {}
"""
SCRIPT = """
import logging, sys, llmaug_edge
logging.basicConfig(level=logging.INFO)
llmaug_edge.__path__.append(sys.argv[1])
from llmaug_edge.loop import stepped
print(stepped(1))
"""


def test_code_is_compiled_once_though_its_folder_cannot_be_written_and_again_when_a_callee_changes(tmp_path):
    def run():
        env = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
        env |= dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "home"))
        command = [sys.executable, "-c", SCRIPT, tmp_path]
        done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, check=True)
        return int(done.stdout), "compiling" in done.stderr

    (tmp_path / "loop.py").write_text(LOOP)
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    (tmp_path / "__pycache__").touch()  # Permissions would not stop root.
    assert [run(), run()] == [(2, True), (2, False)]
    (tmp_path / "helper.py").write_text(HELPER.format(20))
    assert run() == (21, True)
