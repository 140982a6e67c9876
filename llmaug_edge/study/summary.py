"""Means, intervals and paired tests over the seeds."""

from collections import defaultdict

import numpy as np
from scipy import stats

from llmaug_edge.study.trials import Result

_KEYS = ("encoder", "method", "shots", "seed")
_NEAR_ORACLE_SHARE = 0.9
# A gain or a spread under this is rounding.
_LEAST_F1_STEP = 1e-12


def _interval(values: np.ndarray) -> float:
    """Half the width of Student's 95% interval."""
    return float(stats.t.ppf(0.975, len(values) - 1) * values.std(ddof=1) / len(values) ** 0.5)


def _paired(ours: np.ndarray, theirs: np.ndarray) -> Result:
    gains = ours - theirs
    spread = gains.std(ddof=1) / len(gains) ** 0.5
    if spread > _LEAST_F1_STEP:
        p = 2 * stats.t.sf(abs(gains.mean()) / spread, len(gains) - 1)
    else:
        p = float(abs(gains.mean()) < _LEAST_F1_STEP)
    return {"gain": float(gains.mean()), "interval": _interval(gains), "p": float(p)}


def summarise(records: list[Result]) -> list[Result]:
    """One row for each encoder, method and D. A seed gives every method the same examples, so tests are paired."""
    groups: dict[tuple[str, str, int], list[Result]] = defaultdict(list)
    for record in sorted(records, key=lambda record: record["seed"]):
        groups[record["encoder"], record["method"], record["shots"]].append(record)

    def column(key: tuple[str, str, int], figure: str) -> np.ndarray:
        return np.array([record[figure] for record in groups[key] if figure in record])

    oracles = {key[0]: column(key, "f1").mean() for key in groups if key[1] == "oracle"}
    rows = []
    for key in sorted(groups, key=lambda key: (key[0], key[2], key[1])):
        encoder, method, shots = key
        figures = dict.fromkeys(figure for record in groups[key] for figure in record if figure not in _KEYS)
        row: Result = {"encoder": encoder, "method": method, "shots": shots}
        row |= {figure: float(column(key, figure).mean()) for figure in figures}
        row["f1_over_oracle"] = row["f1"] / max(oracles[encoder], 1e-9)
        # One seed gives no interval.
        for figure in (each for each in figures if each.startswith("f1") and len(groups[key]) > 1):
            row[f"{figure}_interval"] = _interval(column(key, figure))
            for rival in ("none", "ddpm", "copies"):
                is_wanted = {"none": method != "oracle", "ddpm": method == "llm", "copies": method == "product"}[rival]
                if is_wanted and method != rival and (encoder, rival, shots) in groups:
                    row[f"{figure}_against_{rival}"] = _paired(
                        column(key, figure), column((encoder, rival, shots), figure)
                    )
        rows.append(row)
    return rows


def labels_needed(rows: list[Result]) -> list[Result]:
    """The least D that was tried at which a method has 90% of its own encoder's oracle; None if there is none."""
    enough: dict[tuple[str, str], list[int]] = {}
    for row in (row for row in rows if row["method"] != "oracle" and " " not in row["method"]):
        shots = enough.setdefault((row["encoder"], row["method"]), [])
        if row["f1_over_oracle"] >= _NEAR_ORACLE_SHARE:
            shots.append(row["shots"])
    return [
        {"encoder": encoder, "method": method, "shots": min(shots, default=None)}
        for (encoder, method), shots in enough.items()
    ]
