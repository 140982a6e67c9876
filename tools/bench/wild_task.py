"""Lay WILD out for `compare`, with a folder of links for each type: `python -m tools.bench.wild_task WILD FOLDER`."""

import json
from collections import Counter
from pathlib import Path

import click

# One recording to teach from, and another to test on.
_LEAST_RECORDINGS = 2


@click.command(help=__doc__)
@click.argument("wild", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("folder", type=Path)
def main(wild: Path, folder: Path) -> None:
    truths = [json.loads(line) for line in (wild / "truth.jsonl").read_text().splitlines()]
    counts = Counter(truth["type"] for truth in truths)
    kept = [truth for truth in truths if counts[truth["type"]] >= _LEAST_RECORDINGS]
    for truth in kept:
        link = folder / truth["type"] / truth["file"]
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(wild / truth["file"])
    print(f"linked {len(kept)} recordings of {len({truth['type'] for truth in kept})} types")


if __name__ == "__main__":
    main()
