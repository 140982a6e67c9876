"""Which examples make up which class."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from sqlite3 import Connection

from llmaug_edge.store import journal
from llmaug_edge.store.examples import digests_by_class, rendered_rows


def _hash(parts: list[str]) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Roster:
    """Examples are given by digest. `through` is the number of the last action that it takes in.

    `rendered` says, for each example that was made from a recipe, whether that leaves the message's length open.
    """

    digests: dict[str, list[str]] = field(default_factory=dict)
    units: frozenset[str] = frozenset()
    confirmed: frozenset[str] = frozenset()
    through: int = 0
    rendered: dict[str, bool] = field(default_factory=dict)

    @cached_property
    def names(self) -> dict[str, str]:
        """The class of each example."""
        return {digest: name for name, members in self.digests.items() for digest in members}

    @cached_property
    def keys(self) -> dict[str, str]:
        """For each class, a key that depends on all that is fitted, and so not on its name."""
        return {
            name: _hash([f"{digest}{digest in self.units:d}{digest in self.confirmed:d}" for digest in members])
            for name, members in self.digests.items()
        }

    @property
    def key(self) -> str:
        return _hash(sorted(self.keys.values()))

    def without(self, digests: set[str]) -> Roster:
        left = {name: [each for each in members if each not in digests] for name, members in self.digests.items()}
        return replace(self, digests={name: members for name, members in left.items() if members})

    def successors(self, later: Roster) -> dict[str, str]:
        """The later name of each class that was not split, cut down or forgotten."""
        names = {name: {later.names.get(digest) for digest in members} for name, members in self.digests.items()}
        return {name: new for name, found in names.items() if len(found) == 1 and (new := found.pop())}


def whole_roster(db: Connection) -> Roster:
    """Every labelled example: what the next retrain would use."""
    query = "SELECT digest FROM examples WHERE {} AND class_name NOT NULL"
    units, confirmed = (frozenset(row[0] for row in db.execute(query.format(flag))) for flag in ("unit", "confirmed"))
    rendered = {row["digest"]: bool(row["any_length"]) for row in rendered_rows(db)}
    return Roster(digests_by_class(db), units, confirmed, journal.latest_number(db), rendered)
