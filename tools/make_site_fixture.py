"""Write the small site that later releases must still open: `python -m tools.make_site_fixture`."""

import gzip
import tempfile
from pathlib import Path

from llmaug_edge import Site
from llmaug_edge.demo.simulation import Simulation
from llmaug_edge.store.migrations import latest_format
from llmaug_edge.synth.band import Conditions


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder, augmenter="gaussian")
        band = Simulation(site, 0)
        band.teach(["rain gauge"], 2, Conditions())
        band.teach(["tyre sensor"], 3, Conditions())
        site.retrain()
        band.hear([band.scene(["tyre sensor"], 1, Conditions())], collect=True)
        site.ignore(100e6, 101e6)
        site.forget(examples=[site.examples("tyre sensor")[0]["id"]])
        with site.database.writing() as db:
            db.execute("UPDATE examples SET source = 'simulated'")
            db.execute("UPDATE pool_signals SET event = json_set(event, '$.source', 'simulated')")
        with site.database.reading() as db:
            db.execute("COMMIT")
            db.execute("VACUUM")
        fixture = Path(__file__).parent.parent / f"tests/fixtures/site-format-{latest_format()}.db.gz"
        with fixture.open("xb") as file:
            file.write(gzip.compress(site.database.path.read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
