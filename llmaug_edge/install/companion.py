"""The GNU Radio Companion blocks and example flowgraphs that ship with the package."""

import os
import shutil
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# Inside the package once it is installed, and beside it in a checkout.
FLOWS = _PACKAGE / "grc_flows" if (_PACKAGE / "grc_flows").is_dir() else _PACKAGE.parent / "grc_flows"
BLOCKS = sorted(FLOWS.glob("blocks/*.block.yml"))


def block_folders() -> list[Path]:
    """Where Companion looks for a user's blocks. Later 3.10 releases prefer the state folder, if it exists."""
    if named := os.environ.get("GRC_HIER_PATH"):
        return [Path(named)]
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "gnuradio")
    return [Path.home() / ".grc_gnuradio", *([state] if state.is_dir() else [])]


def blocks_are_installed() -> bool:
    on_path = [Path(each) for each in os.environ.get("GRC_BLOCKS_PATH", "").split(os.pathsep) if each]
    return any(
        all(
            (folder / block.name).is_file() and (folder / block.name).read_bytes() == block.read_bytes()
            for block in BLOCKS
        )
        for folder in [block_folders()[-1], *on_path]
    )


def install_blocks(into: Path | None, examples: Path | None) -> str:
    """Examples that are already there are left alone, since they may have been edited."""
    folders = [into] if into else block_folders()
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        for block in BLOCKS:
            shutil.copyfile(block, folder / block.name)
    if examples:
        examples.mkdir(parents=True, exist_ok=True)
        for flow in (each for each in FLOWS.iterdir() if each.is_file() and not (examples / each.name).exists()):
            shutil.copyfile(flow, examples / flow.name)
    return f"installed {len(BLOCKS)} blocks in {folders[-1]}; the example flowgraphs are in {examples or FLOWS}"
