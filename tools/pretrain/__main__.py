"""Make the encoder's weights from synthetic signals: `python -m tools.pretrain`."""

import shutil
from pathlib import Path

import click
import torch

from llmaug_edge.encoder.version import WEIGHTS
from tools.pretrain.quantise import quantise
from tools.pretrain.train_frames import train_frames
from tools.pretrain.train_signals import train_signals

FOLDER = click.Path(file_okay=False, path_type=Path)
_EMITTERS, _FRAME_STEPS = 100_000, 80_000
# Clans and steps for the signal network: from nothing, and from the shipped weights.
_AFRESH, _GOING_ON = (14_000, 16_000), (2500, 4000)


@click.command()
@click.option("--work", type=FOLDER, default="build/pretrain", help="Data and checkpoints; a rerun resumes here.")
@click.option("--out", type=FOLDER, default=WEIGHTS, help="Where the weights go.  [default: the package]")
@click.option(
    "--scale", type=click.FloatRange(0.003), default=1.0, help="Scales the data and the steps; 0.01 is a trial run."
)
@click.option(
    "--go-on", is_flag=True, help="Keep the shipped frame network, and start from the shipped signal network."
)
def main(work: Path, out: Path, scale: float, go_on: bool) -> None:
    for folder in (work, out):
        folder.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)  # Networks this small gain nothing from a second thread.
    if not go_on:
        train_frames(round(_EMITTERS * scale), round(_FRAME_STEPS * scale), work, out)
        quantise(out / "frames.onnx", out / "frames.onnx")
    elif not out.samefile(WEIGHTS):
        shutil.copy(WEIGHTS / "frames.onnx", out)
    clan_count, steps = (round(each * scale) for each in (_GOING_ON if go_on else _AFRESH))
    train_signals(clan_count, steps, work, out, WEIGHTS / "signals.onnx" if go_on else None)
    click.echo("Once these weights are in the package, run `python -m tools.golden`.")


if __name__ == "__main__":
    main()
