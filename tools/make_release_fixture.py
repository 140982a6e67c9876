"""Keep a small site and its export, which later releases must still open: `python -m tools.make_release_fixture`."""

import sqlite3
import tarfile
import tempfile
import tomllib
from contextlib import chdir, closing
from pathlib import Path

import numpy as np

from llmaug_edge import Site
from llmaug_edge.synth.band import Conditions, scene

_ROOT = Path(__file__).parent.parent
_RECIPE = "family: ook\nline_code: pwm\nshort_us: 200\nlong_us: 400\nbits: 16\nrepeats: 1\n"


def _fill(site: Site) -> None:
    """With one of everything that a site stores. Paths are relative, so that none of this machine's is kept."""
    rng = np.random.default_rng(0)

    def recorded(stem: str, names: list[str]) -> Path:
        scene(names, Conditions(), rng).iq.tofile(path := Path(f"{stem}_433.92M_250k.cf32"))
        return path

    site.label([recorded(f"rain{number}", ["rain gauge"]) for number in range(2)], "rain gauge", unit=True)
    site.label([recorded(f"tyre{number}", ["tyre sensor"]) for number in range(3)], "tyre sensor")
    site.label(name="gate", recipe=_RECIPE)
    site.retrain()
    list(site.replay(recorded("band", ["tyre sensor"] * 3), collect=True))
    site.ignore(100e6, 101e6)
    site.forget(examples=[site.examples("tyre sensor")[0]["id"]])


def main() -> None:
    version = tomllib.loads((_ROOT / "pyproject.toml").read_text())["project"]["version"]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        _fill(site := Site("site", augmenter="gaussian"))
        site.export_classes("export.sigmf")
        with tarfile.open(_ROOT / f"tests/fixtures/release-{version}.tar.xz", "x:xz") as archive:
            for path in Path("site").glob("*.db"):
                with closing(sqlite3.connect(path)) as db:
                    db.execute("VACUUM INTO ?", [path.name])
                archive.add(path.name, path)
            archive.add("export.sigmf")


if __name__ == "__main__":
    main()
