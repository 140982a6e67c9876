"""Mistakes that a user can mend. Each message is one line: the cause, then the cure."""

from collections.abc import Iterator
from contextlib import contextmanager


class LlmaugError(Exception):
    """The root of every error that this package raises on purpose."""


class InputError(LlmaugError):
    """A recording, stream or argument cannot be used."""


class OutputError(LlmaugError):
    """A result cannot be written."""


class SiteError(LlmaugError):
    """A site or its settings cannot be read or changed."""


class WorkerError(LlmaugError):
    """A process or a cluster that shares a replay cannot be reached, or failed."""


class LlmError(LlmaugError):
    """Ollama is missing, has no usable model, or failed."""


@contextmanager
def writing_to(path: object) -> Iterator[None]:
    """Keeps a full disk from being taken for a fault of the input that is being read."""
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"cannot write {path}: {error.strerror or error}; check its permissions and the free space"
        ) from error
