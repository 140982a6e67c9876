"""Make the encoder's weights from synthetic signals: `python -m tools.pretrain`."""

import hashlib
from pathlib import Path

import click
import torch

from llmaug_edge.encoder.version import DIGEST_NAME, WEIGHTS
from tools.pretrain.quantise import quantise
from tools.pretrain.train_frames import train_frames
from tools.pretrain.train_signals import train_signals

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.option("--work", type=FOLDER, default="build/pretrain", help="Data and checkpoints; a rerun resumes here.")
@click.option("--out", type=FOLDER, default=WEIGHTS, help="Where the weights go.  [default: the package]")
@click.option(
    "--scale", type=click.FloatRange(0.003), default=1.0, help="Scales the data and the steps; 0.01 is a trial run."
)
def main(work: Path, out: Path, scale: float) -> None:
    for folder in (work, out):
        folder.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)  # Networks this small gain nothing from a second thread.
    train_frames(round(100_000 * scale), round(80_000 * scale), work, out)
    train_signals(round(14_000 * scale), round(16_000 * scale), work, out)
    exact = b"".join(path.read_bytes() for path in sorted(out.glob("*.onnx")))
    (out / DIGEST_NAME).write_text(hashlib.sha256(exact).hexdigest()[:12] + "\n")
    quantise(out / "frames.onnx", out / "frames.onnx")


if __name__ == "__main__":
    main()
