"""What a study found, in a few sentences."""

from collections.abc import Iterator

from llmaug_edge.study.trials import Result

_SIGNIFICANT_P = 0.05


def finding(rows: list[Result]) -> str:
    """`rows` are the summary's, without the ablations."""
    encoders = dict.fromkeys(row["encoder"] for row in rows)
    return " ".join(line for name in encoders for line in _sentences([r for r in rows if r["encoder"] == name], name))


def _sentences(rows: list[Result], encoder: str) -> Iterator[str]:
    tried = [row for row in rows if row["method"] != "oracle"]
    fewest = min(row["shots"] for row in tried)
    first = {row["method"]: row for row in tried if row["shots"] == fewest}
    plain, best = first["none"], max(first.values(), key=lambda row: row["f1"])
    said = f"On the {encoder} encoder with {fewest} per class, macro-F1 is {plain['f1']:.2f} with no augmentation"
    if best["f1"] <= plain["f1"]:
        yield f"{said}, which no method beats."
    else:
        doubt = "" if _is_clear(best) else ", which may be chance"
        yield f"{said}, and best with {best['method']}, at {best['f1']:.2f}{doubt}."
    if tested := [row for row in tried if row["method"] == "llm" and "f1_against_none" in row]:
        gains = {row["shots"]: row["f1_against_none"]["gain"] for row in tested}
        effects = [
            f"clearly {'help' if gains[row['shots']] > 0 else 'harm'} at {row['shots']} per class"
            for row in filter(_is_clear, tested)
        ]
        yield (
            f"The LLM's rows change it by {sum(gains.values()) / len(gains):+z.3f} on average, "
            f"and {' and '.join(effects) or 'make no clear difference'} (clear means p under {_SIGNIFICANT_P})."
        )


def _is_clear(row: Result) -> bool:
    return "f1_against_none" in row and row["f1_against_none"]["p"] < _SIGNIFICANT_P
