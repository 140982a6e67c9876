"""Few-shot tasks on signals that pretraining never saw. The classifier's constants are chosen on these."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from llmaug_edge.augment.impairments import impaired_copies
from llmaug_edge.bits.outline import outlines_of
from llmaug_edge.core.samples import Cutout
from llmaug_edge.encoder.encoder import Encoded, encode
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.synth import channel
from llmaug_edge.synth.packets import Protocol
from llmaug_edge.synth.waveforms import Waveform
from tools.pretrain.frame_data import KIND_NAMES, emitter_frames
from tools.pretrain.signal_data import Emitter, packet_emitter, waveform_emitter

SHOTS = 5
type Recorder = Callable[[np.random.Generator], Cutout | None]


@dataclass(frozen=True)
class Task:
    """Strangers were not taught."""

    lessons: list[Lesson]
    tests: Encoded
    truth: list[str]
    strangers: Encoded


def _takes(record: Recorder, count: int, rng: np.random.Generator) -> list[Cutout]:
    return [cutout for _ in range(count + 2) if (cutout := record(rng))][:count]


def _task(known: list[Recorder], strange: list[Recorder], test_count: int, rng: np.random.Generator) -> Task:
    lessons, tests = [], {}
    for index, record in enumerate(known):
        examples = [encode([each, *impaired_copies(each, rng)]) for each in _takes(record, SHOTS, rng)]
        outlines = outlines_of(each.packets[0] for each in examples)
        lessons.append(Lesson(f"class{index:02}", [each.embeddings for each in examples], outlines=outlines))
        tests[f"class{index:02}"] = _takes(record, test_count, rng)
    return Task(
        lessons,
        tests=encode([cutout for cutouts in tests.values() for cutout in cutouts]),
        truth=[name for name, cutouts in tests.items() for _ in cutouts],
        strangers=encode([cutout for record in strange for cutout in _takes(record, test_count, rng)]),
    )


def device_task(rng: np.random.Generator) -> Task:
    """Twelve devices, half of them with a near relative; one classmate in six has two forms."""
    protocols = [Protocol.random(rng) for _ in range(9)]
    protocols += [protocol.cousin(rng) for protocol in protocols[:3]]
    strangers = [protocol.cousin(rng) for protocol in protocols[2:4]] + [Protocol.random(rng) for _ in range(3)]
    known = [packet_emitter(protocol, rng, lowest_snr_db=4).record for protocol in protocols]
    for index in (7, 8):
        known[index] = _either(known[index], packet_emitter(Protocol.random(rng), rng, lowest_snr_db=4))
    return _task(known, [packet_emitter(p, rng, lowest_snr_db=4).record for p in strangers], 10, rng)


def _either(usual: Recorder, other: Emitter) -> Recorder:
    return lambda rng: other.record(rng) if rng.random() < 0.35 else usual(rng)


def _waves(symbol_rate_hz: float, rng: np.random.Generator) -> list[Waveform]:
    return [Waveform(str(kind), symbol_rate_hz, rng.random(), rng.random()) for kind in rng.permutation(KIND_NAMES)]


def waveform_task(rng: np.random.Generator) -> Task:
    """Eight modulations of one bandwidth, through the detector."""
    recorders = [waveform_emitter(wave, None).record for wave in _waves(channel.log_uniform(rng, 10e3, 1e6), rng)]
    return _task(recorders[:8], recorders[8:12], 12, rng)


def frame_task(rng: np.random.Generator) -> Task:
    """Eight modulations as 128-sample frames, at 4 to 30 dB."""

    def recorder(wave: Waveform) -> Recorder:
        def record(rng: np.random.Generator) -> Cutout:
            frame = emitter_frames(wave, rng)[0].astype(np.complex64)
            return Cutout(frame + channel.noise(rng, len(frame), 10 ** (-rng.uniform(4, 30) / 10)))

        return record

    recorders = [recorder(wave) for wave in _waves(1 / 8, rng)]
    return _task(recorders[:8], recorders[8:12], 50, rng)


TASKS = {"devices": device_task, "waveforms": waveform_task, "frames": frame_task}
