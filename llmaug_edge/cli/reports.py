"""Print a report as text, as JSON Lines or as CSV."""

import csv
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from llmaug_edge.core.names import printable

type Report = dict[str, Any]
RETRAIN_HINT = "Run `llmaug-edge retrain` to use them."


def show(output_format: str, report: Report | list[Report], text: Callable[[Any], Iterable[str]] | None = None) -> None:
    """CSV gives a list's rows, a report's table of classes, or else the report as one row."""
    if output_format == "jsonl":
        show_each(output_format, report if isinstance(report, list) else [report])
    elif output_format == "csv":
        show_each(output_format, report if isinstance(report, list) else report.get("classes", [report]))
    else:
        for line in (text or _plain_text)(report):
            print(printable(line))


def _plain_text(report: Report | list[Report]) -> list[str]:
    return table(report) if isinstance(report, list) else [report["done"]]


def show_each(output_format: str, rows: Iterable[Report], line: Callable[[Report], str] = str) -> None:
    """Each row as it comes, so there may be any number."""
    if output_format == "csv":
        from llmaug_edge.sinks.printers import csv_cells

        writer = csv.writer(sys.stdout, lineterminator="\n")
        for place, row in enumerate(rows):
            if not place:
                writer.writerow(row.keys())
            writer.writerow(csv_cells(row.values()))
    else:
        for row in rows:
            print(json.dumps(row) if output_format == "jsonl" else printable(line(row)))


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else printable(value)


def grid(rows: Sequence[Sequence[object]]) -> list[str]:
    """Aligned columns under the first row; numbers go to the right."""
    cells = [[_cell(value) for value in row] for row in rows]
    columns = [
        (max(len(row[index]) for row in cells), any(isinstance(row[index], int | float) for row in rows[1:]))
        for index in range(len(rows[0]))
    ]
    return [
        "  ".join(
            cell.rjust(width) if right else cell.ljust(width) for cell, (width, right) in zip(row, columns, strict=True)
        ).rstrip()
        for row in cells
    ]


def table(rows: Sequence[Report]) -> list[str]:
    return grid([[key.replace("_", " ") for key in rows[0]], *(list(row.values()) for row in rows)]) if rows else []


def short_time(iso_time: str | None) -> str | None:
    return iso_time and f"{iso_time[:10]} {iso_time[11:19]}Z"
