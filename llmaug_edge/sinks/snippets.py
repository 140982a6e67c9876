"""Save chosen signals, each as a small SigMF recording in a folder named after its label."""

from collections.abc import Collection
from pathlib import Path, PurePath

from llmaug_edge.core.events import Event, Signal
from llmaug_edge.core.names import file_stem
from llmaug_edge.formats.sigmf import DATA
from llmaug_edge.formats.sigmf_writer import CutoutRecording, guess_fields


class SnippetSink:
    def __init__(self, folder: Path, labels: Collection[str] = ()) -> None:
        """With no `labels`, every signal is saved."""
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._labels = folder, labels

    def write(self, event: Event) -> None:
        if not isinstance(event, Signal) or (self._labels and event.label not in self._labels):
            return
        folder = self._folder / file_stem(event.label)
        folder.mkdir(exist_ok=True)
        origin = event.time[:19].replace(":", "") if event.time else file_stem(PurePath(event.source).stem)
        stem, copy = folder / f"{origin}-{event.sample_start}", 1
        while Path(f"{stem}{DATA}").exists():
            stem, copy = folder / f"{origin}-{event.sample_start}-{copy + 1}", copy + 1
        # A signal that needed the whole band was left where it lay; any other was tuned to zero.
        centre_hz = event.middle_hz if event.cutout.passband != 1 else event.centre_hz or 0.0
        recording = CutoutRecording(stem, event.cutout.rate_hz)
        capture = {"core:frequency": centre_hz} | ({"core:datetime": event.time} if event.time else {})
        recording.add(event.cutout, guess_fields(event), capture)
        recording.save()

    def close(self) -> None:
        pass
