"""All that can be said of each signal in some recordings, with nothing taught."""

from collections.abc import Iterator
from typing import Any

from llmaug_edge.bits.report import packet_report
from llmaug_edge.catalogue.forms import catalogue_with
from llmaug_edge.catalogue.portrait import recipe_of
from llmaug_edge.catalogue.reasons import evidence, near_misses
from llmaug_edge.catalogue.recognition import Verdict
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Signal
from llmaug_edge.detect.finders import Method
from llmaug_edge.formats.recording import Dataset, Recording
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.sources.inputs import Inputs
from llmaug_edge.stream.analysis import analyse
from llmaug_edge.stream.search import signals_in
from llmaug_edge.stream.transmissions import Transmissions

# These come from a site's model, which has no part here.
_LEFT_OUT = ("type", "label", "nearest", "confidence", "model")


class Descriptions:
    """Iterate for a report on each signal. Afterwards, `failed` has the files that could not be read."""

    def __init__(self, inputs: Inputs, method: Method, own_kinds: tuple[Recipe, ...]) -> None:
        self._inputs, self._method, self._own_kinds = inputs, method, own_kinds
        self.failed, self._transmissions = inputs.failed, Transmissions()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return self._inputs.each(self._of_source)

    def _of_source(self, _: object, source: Recording | Dataset) -> Iterator[dict[str, Any]]:
        if isinstance(source, Dataset):
            raise InputError(f"{source.source} holds frames with no sample rate to measure against; use `replay`")
        for signal in signals_in(source.source, source.read(), self._method):
            self._transmissions.take([signal])
            (verdict,) = analyse([signal], self._own_kinds)
            assert verdict
            yield self._report(signal, verdict)

    def _report(self, signal: Signal, verdict: Verdict) -> dict[str, Any]:
        assert signal.rate_hz
        recipe, packet = verdict.match.form.recipe if verdict.match else Recipe(), signal.packet
        return {key: value for key, value in signal.as_dict().items() if key not in _LEFT_OUT} | {
            "start_s": round(signal.sample_start / signal.rate_hz, 6),
            "duration_s": round(signal.duration_s, 6),
            "centre_hz": signal.centre_hz,
            "title": recipe.title or None,
            "form": recipe.form or None,
            "evidence": evidence(verdict, packet),
            "near_misses": near_misses(verdict, catalogue_with(self._own_kinds), packet),
            "measurements": verdict.measurements.known(),
            "packet": packet and packet_report(packet),
            "recipe": recipe_of(verdict, packet).said(),
        }
