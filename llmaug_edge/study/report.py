"""Write the study as JSON, and as one HTML page that needs no other file."""

import base64
import json
from collections.abc import Sequence
from dataclasses import asdict
from html import escape

from llmaug_edge.core.atomic import write_atomically
from llmaug_edge.study import plots
from llmaug_edge.study.finding import finding
from llmaug_edge.study.runner import Study
from llmaug_edge.study.summary import labels_needed, summarise
from llmaug_edge.study.trials import Result

_STYLE = (
    "body{font:15px/1.5 system-ui,sans-serif;max-width:1100px;margin:2em auto;padding:0 1em}img{max-width:100%}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "td,th{padding:2px 12px;border-bottom:1px solid #ddd;text-align:left}"
)


def _cell(row: Result, key: str) -> str:
    value = row.get(key)
    if isinstance(value, dict):
        return f"{value['gain']:+z.3f} ± {value['interval']:.3f} (p = {value['p']:.2g})"
    if isinstance(value, float):
        return f"{value:.3f} ± {row[f'{key}_interval']:.3f}" if f"{key}_interval" in row else f"{value:.3g}"
    return "" if value is None else str(value)


def _table(rows: Sequence[Result], *keys: str) -> str:
    """Only the rows that have the last key."""
    keys = ("encoder", "method", "shots", *keys)
    head = "".join(f"<th>{'D' if key == 'shots' else key.replace('_', ' ')}" for key in keys)
    body = "".join(
        "<tr>" + "".join(f"<td>{escape(_cell(row, key))}" for key in keys) for row in rows if keys[-1] in row
    )
    return f"<table><tr>{head}{body}</table>" if body else "<p>Not run.</p>"


def _image(png: bytes, text: str) -> str:
    return f'<p><img alt="{text}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'


def write_report(study: Study, records: list[Result], llm_name: str | None) -> Result:
    task, rows = study.task, summarise(records)
    main = [row for row in rows if " " not in row["method"]]
    ablated = [
        row
        for row in rows
        if row["method"].startswith("llm")
        and (row["encoder"], row["shots"]) == (study.encoders[-1], study.plan.ablation_shots)
    ]
    result: Result = {"task": task.title, "class_names": task.names, "llm": llm_name, "plan": asdict(study.plan)}
    result |= {"finding": finding(main), "summary": rows, "labels_for_90_percent": labels_needed(rows)}
    sections = [
        f"<h1>Augmentation on {escape(task.title)}</h1><p><b>{escape(result['finding'])}</b><p>"
        f"{len(task.names)} classes, {len(task.test.classes)} test examples, "
        f"{len(study.plan.seeds)} seeds. LLM: {escape(llm_name or 'none was used')} ({study.plan.prompting}). "
        "Each method adds up to D synthetic examples to D real ones per class. ± is a 95% interval over the seeds; "
        "p is from a paired t-test, with no correction for the number of tests. <i>copies</i> and <i>product</i> are "
        "<code>retrain</code>'s own impaired copies, without and with the LLM's rows.",
        "<h2>F1</h2>" + _image(plots.learning_curves(study, rows, "f1"), "F1 against examples per class"),
        _table(main, "f1_against_none", "f1_over_oracle", "f1"),
        "<h2>The LLM against diffusion, and in the product</h2>",
        _table(main, "f1_low_snr_against_ddpm", "f1_against_ddpm") + _table(main, "f1_against_copies"),
        "<h2>Examples needed for 90% of the oracle</h2><p>Blank: not reached."
        + _table(result["labels_for_90_percent"]),
    ]
    if task.shifted:
        sections += [
            "<h2>Taught at high SNR, tested at low</h2>"
            + _image(plots.learning_curves(study, rows, "f1_low_snr"), "F1 at low SNR"),
            _table(main, "f1_low_snr_against_none", "f1_low_snr"),
        ]
    sections += [
        "<h2>Prompt style, examples shown (k) and dimensions (d)</h2>",
        _table(ablated, "f1", "f1_against_none", "accepted_share", "tokens_per_sample"),
        "<h2>Cost</h2><p>A generator's seconds include its training."
        + _table(main, "tokens_per_sample", "seconds_per_sample"),
        "<h2>Sample quality</h2>"
        "<p>Against held-out real examples: the distance between class means, and to the nearest "
        "real example, both as multiples of what the real taught examples score; and how often that nearest one has "
        "the same class.",
        _table(main, "class_distance", "real_distance", "real_neighbour_agreement", "neighbour_agreement"),
        _image(plots.generated_pictures(study), "Real and generated spectrograms") if study.plan.generators else "",
        *(
            f"<h2>t-SNE, {encoder} encoder</h2><p>Dots are real and crosses synthetic."
            + _image(plots.embedding_maps(study, encoder, bool(llm_name)), "t-SNE")
            for encoder in study.encoders
        ),
    ]
    page = '<!doctype html><html lang="en"><meta charset="utf-8">'
    page += f"<title>{escape(task.title)}</title><style>{_STYLE}</style>"
    write_atomically(study.folder / "report.html", (page + "\n".join(sections)).encode(errors="replace"))
    write_atomically(study.folder / "results.json", json.dumps(result | {"records": records}, indent=1).encode())
    return result
