"""The whole loop on the simulated band. Every figure is computed from the run."""

from collections.abc import Iterator
from typing import Any

from llmaug_edge.api import Site
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.demo.simulation import Hearing, Simulation
from llmaug_edge.synth.band import TALKERS, Conditions

LABELS = 5
_TRANSMISSIONS_EACH = 12
_USUAL, _WORSE = Conditions(), Conditions(snr_db=-2, offset_hz=12e3, fading_db=2)


def _step(name: str, text: str, hearing: Hearing) -> dict[str, Any]:
    f1s = {name: round(f1, 3) for name, f1 in hearing.f1_by_class().items()}
    return {"step": name, "text": text, "macro_f1": round(hearing.macro_f1, 3), "f1": f1s}


def run_demo(site: Site) -> Iterator[dict[str, Any]]:
    """Teaches `site`, which should be empty. Each score is on transmissions that nothing was taught from."""
    band, (*known, new) = Simulation(site, site.settings.seed), TALKERS
    band.teach(known, LABELS, _USUAL)
    site.retrain()
    usual = band.scene(known, _TRANSMISSIONS_EACH, _USUAL)
    yield _step("taught", f"Taught {len(known)} kinds of device from {LABELS} captures each.", band.hear([usual]))

    test = band.scene(TALKERS, _TRANSMISSIONS_EACH, _USUAL)
    before = band.hear([test])
    flagged = sum(label == UNKNOWN for name, label in zip(before.truth, before.labels, strict=True) if name == new)
    yield _step(
        "before",
        f"A {new} appears: {flagged} of its {_TRANSMISSIONS_EACH} transmissions are reported as unknown.",
        before,
    )

    band.hear([band.scene(TALKERS, 2 * LABELS, _USUAL)], collect=True)
    group = site.groups()[0]
    site.name_group(group["group"], new, leave_out=[member["id"] for member in site.group(group["group"])[LABELS:]])
    report = site.retrain()
    yield _step(
        "after",
        f"Labelled {len(site.examples(new))} signals from the largest {group['label']} group, and retrained in "
        f"{report['seconds']:.1f} s with {report['rows_accepted']} synthetic rows ({report['augmenter']}).",
        band.hear([test]),
    )

    worse = band.scene(TALKERS, _TRANSMISSIONS_EACH, _WORSE)
    drifted = band.hear([test, worse])
    alarm = f"The drift alarm says: {drifted.alarms[0].detail}." if drifted.alarms else "No drift alarm came."
    yield _step("drifted", f"The band drifts: signals fall by {_USUAL.snr_db - _WORSE.snr_db:g} dB. {alarm}", drifted)

    record = band.adapt(band.hear([band.scene(TALKERS, 3, _WORSE)], collect=True), "drift")
    outcome = f"was refused: {record['refused']}" if "refused" in record else "went live"
    yield _step("adapted", f"With no new labels, a model adapted to the measured SNR {outcome}.", band.hear([worse]))

    band.teach(TALKERS, LABELS, _WORSE)
    site.retrain()
    yield _step("relabelled", f"Labelled {LABELS} drifted captures of each kind, and retrained.", band.hear([worse]))
