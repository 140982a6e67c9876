"""`python -m tools.bench.speed CAPTURES [PART...]`. It needs rtl_433, GNU time and the extra `train`."""

import os
import tempfile
from pathlib import Path

import click

# As the command line does, and before NumPy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from tools.bench import captures as real
from tools.bench.speed import parts

_PARTS = {part.__name__: part for part in parts.ALL}


@click.command()
@click.argument("captures", type=real.FOLDER)
@click.argument("chosen", metavar="[PART]...", nargs=-1, type=click.Choice(list(_PARTS)))
@click.option("--rounds", default=3, help="Each figure is the best of this many runs.")
def main(captures: Path, chosen: tuple[str, ...], rounds: int) -> None:
    """CAPTURES has a folder of 250 kS/s .cu8 captures for each device. With no PART, all are run."""
    for name in chosen or _PARTS:
        with tempfile.TemporaryDirectory() as work:
            _PARTS[name](parts.Bench(captures, Path(work), rounds))


main()
