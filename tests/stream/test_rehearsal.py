import subprocess
import sys

from tests.support import ROOT

SCRIPT = """
import sys
from numba.extending import is_jitted
from llmaug_edge.core.samples import Block, Tuning
from llmaug_edge.detect.finders import ByDetection
from llmaug_edge.stream.analysis import analyse
from llmaug_edge.stream.rehearsal import rehearse
from llmaug_edge.stream.search import signals_in
from tests.detect.test_rules import SCENES

def ready():
    own = [module for name, module in sys.modules.items() if name.startswith("llmaug_edge.")]
    return {(f.__name__, types) for m in own for f in vars(m).values() if is_jitted(f) for types in f.signatures}

bands = [Block(make().astype("complex64"), 0, Tuning(rate_hz)) for make, _, rate_hz in SCENES.values()]
rehearse()
before = ready()
for band in bands:
    analyse(list(signals_in("test", [band], ByDetection())))
every = [m for name, m in sys.modules.items() if name.startswith("llmaug_edge.")]
unused = {f.__name__ for m in every for f in vars(m).values() if is_jitted(f) and not f.signatures}
print(len(before) > 10, ready() - before | unused)
"""


def test_nothing_is_compiled_after_the_rehearsal():
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=ROOT, capture_output=True, text=True, check=True)
    assert done.stdout == "True set()\n"
