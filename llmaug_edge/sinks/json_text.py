"""An event as one line of JSON in ASCII, which a terminal or pipe of any encoding carries unchanged."""

import json
from functools import cache
from operator import attrgetter

import msgspec

from llmaug_edge.core.events import OPTIONAL_FIELDS, Event, written_fields

_encode = msgspec.json.Encoder().encode


@cache
def _layout(kind: type) -> tuple[type[msgspec.Struct], attrgetter]:
    """A struct is made in a fraction of the time of a dictionary."""
    names, get = written_fields(kind)
    fields = [(name, object, None if name in OPTIONAL_FIELDS else msgspec.UNSET) for name in names]
    return msgspec.defstruct(kind.__name__, fields, omit_defaults=True, gc=False), get


def json_text(event: Event) -> str:
    """`event.as_dict()`, laid out as the standard library would."""
    kind: type = type(event)
    struct, get = _layout(kind)
    try:
        return msgspec.json.format(_encode(struct(*get(event))), indent=0).decode("ascii")
    except UnicodeError, TypeError:  # msgspec cannot escape other characters, and refuses NumPy's floats.
        return json.dumps(event.as_dict())
