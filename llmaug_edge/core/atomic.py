"""Replace a file in one step, so that a crash or a full disk leaves the old one whole."""

import os
import shutil
from pathlib import Path


def write_atomically(path: Path, content: bytes, durable: bool = True) -> None:
    path = path.resolve()
    draft = path.with_name(f".{path.name[:100]}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
