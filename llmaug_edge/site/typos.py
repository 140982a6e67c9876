"""Point out a site or a class that is probably mistyped."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from llmaug_edge.core.errors import SiteError
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.core.wording import likely
from llmaug_edge.store.database import Database
from llmaug_edge.store.examples import class_counts, class_hint

log = logging.getLogger(__name__)


def _is_site(folder: Path) -> bool:
    return any((folder / name).exists() for name in (Database.file_name, "config.yaml", "kinds"))


@contextmanager
def pointing_out(folder: Path, is_urgent: bool) -> Iterator[None]:
    """Around a command that was given this folder as its site. Say if it is none: last, or first if `is_urgent`."""
    if _is_site(folder):
        yield
        return
    question = likely(folder.name, (path.parent.name for path in folder.parent.glob(f"*/{Database.file_name}")))
    note = f"{folder} is a new site, with nothing taught; {question or 'check --site if you meant another'}"
    if is_urgent:
        log.warning("%s", note)
    try:
        yield
    except SiteError as error:
        raise (SiteError(f"{error}. There is no site at {folder}; {question}") if question else error) from None
    # Making a site is usual, unless its name is nearly that of another.
    if not is_urgent and not _is_site(folder):
        log.warning("%s", note)
    elif not is_urgent and question:
        log.warning("made a new site at %s; %s", folder, question)


def check_labels(database: Database, labels: Iterable[str]) -> None:
    """Only a warning, since a class may be taught while a stream runs."""
    with database.reading() as db:
        known = [*class_counts(db), UNKNOWN]
    for label in sorted(set(labels) - set(known)):
        cure = class_hint(label, known)
        log.warning("there is no class %r, so nothing is saved under it until it is taught; %s", label, cure)
