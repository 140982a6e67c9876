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
    first = {row["method"]: row["f1"] for row in tried if row["shots"] == fewest}
    best = max(first, key=first.__getitem__)
    yield f"On the {encoder} encoder with {fewest} per class, macro-F1 is {first['none']:.2f} with no augmentation" + (
        ", which no method beats." if first[best] <= first["none"] else f", and best with {best}, at {first[best]:.2f}."
    )
    if tests := [row["f1_against_none"] for row in tried if row["method"] == "llm" and "f1_against_none" in row]:
        clear = [test["gain"] for test in tests if test["p"] < _SIGNIFICANT_P]
        yield (
            f"The LLM's rows change it by {sum(test['gain'] for test in tests) / len(tests):+.3f} on average; "
            f"of {len(tests)} sizes tried, they clearly help at {sum(gain > 0 for gain in clear)} "
            f"and clearly harm at {sum(gain < 0 for gain in clear)} (p under {_SIGNIFICANT_P})."
        )
