"""Mistakes that a user can mend. Each message is one line: the cause, then the cure."""


class LlmaugError(Exception):
    """The root of every error that this package raises on purpose."""


class InputError(LlmaugError):
    """A recording, stream or argument cannot be used."""


class SiteError(LlmaugError):
    """A site or its settings cannot be read or changed."""


class LlmError(LlmaugError):
    """Ollama is missing, has no usable model, or failed."""
