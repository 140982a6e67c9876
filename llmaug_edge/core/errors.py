"""Mistakes that a user can mend. Each message is one line: the cause, then the cure."""


class LlmaugError(Exception):
    """The root of every error that this package raises on purpose."""


class InputError(LlmaugError):
    """A recording, stream or argument cannot be used."""


class SiteError(LlmaugError):
    """A site or its settings cannot be read or changed."""


class WorkerError(LlmaugError):
    """A process or a cluster that shares a replay cannot be reached, or failed."""


class LlmError(LlmaugError):
    """Ollama is missing, has no usable model, or failed."""
