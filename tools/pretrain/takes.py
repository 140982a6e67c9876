"""Record clans, and keep what the signal network is shown of each take."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import trange

from llmaug_edge.catalogue.forms import catalogue_with
from llmaug_edge.catalogue.proofs import investigate
from llmaug_edge.encoder.measured import SIGNATURE_SIZE
from llmaug_edge.encoder.network import Network, embed_frames
from llmaug_edge.encoder.timing import TIME_STEPS, TIMING_CHANNELS
from llmaug_edge.encoder.views import SUMMARY_SIZE, compute_views
from llmaug_edge.measure.examination import Examination
from tools.pretrain.frame_net import EMBEDDING_SIZE
from tools.pretrain.signal_data import CLASSES_PER_CLAN, FAMILIES, random_clan

TAKES_PER_CLASS = 3
CLANS_PER_SHARD = 250
# The detector's floor is this unsure, as the spread of its logarithm.
_FLOOR_SPREAD = 0.2

TAKE = np.dtype(
    [
        ("timing", np.float16, (TIMING_CHANNELS, TIME_STEPS)),
        ("summary", np.float32, SUMMARY_SIZE),
        ("modulation", np.float32, EMBEDDING_SIZE),
        ("signature", np.float32, SIGNATURE_SIZE),
        ("family", np.int64),
        ("scale_hz", np.float32),
        ("levels", np.int64),
    ]
)


def load_takes(clan_count: int, frame_network: Network, work: Path) -> np.ndarray:
    """As (clan, class, take). Shards that an earlier run made are kept."""
    shards = []
    for number, first in enumerate(range(0, clan_count, CLANS_PER_SHARD)):
        path = work / f"takes-{number}.npy"
        if not path.exists():
            np.save(work / "shard.npy", _shard(number, min(clan_count - first, CLANS_PER_SHARD), frame_network))
            (work / "shard.npy").replace(path)
        shards.append(np.load(path))
    return np.concatenate(shards)


def _shard(number: int, clan_count: int, frame_network: Network) -> np.ndarray:
    rng = np.random.default_rng([2, number])
    shard = np.zeros((clan_count, CLASSES_PER_CLAN, TAKES_PER_CLASS), TAKE)
    for index in trange(clan_count, desc=f"takes-{number}", mininterval=60):
        while not _record_clan(shard[index], frame_network, rng):
            pass
    return shard


def _record_clan(records: np.ndarray, frame_network: Network, rng: np.random.Generator) -> bool:
    for takes, emitter in zip(records, random_clan(rng), strict=True):
        for take in range(TAKES_PER_CLASS):
            cutout = emitter.record(rng) or emitter.record(rng) or emitter.record(rng)
            if cutout is None:
                return False
            examination = Examination(replace(cutout, noise_power=cutout.noise_power * rng.lognormal(0, _FLOOR_SPREAD)))
            views = compute_views(examination.keyed, investigate(examination, catalogue_with(())).measurements)
            (modulation,), _ = embed_frames(frame_network, views.frames, [len(views.frames)])
            truth = FAMILIES.index(emitter.family), emitter.scale_hz, emitter.levels
            takes[take] = (views.timing, views.summary, modulation, views.signature, *truth)
    return True
