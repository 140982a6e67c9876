"""A number for each class that outlasts its name, for other programs to know it by."""

import json
import socket
import zlib
from contextlib import suppress
from sqlite3 import Connection

from llmaug_edge.core.atomic import write_atomically
from llmaug_edge.store.database import Database

_FILE_NAME = "class-numbers.json"
_KEPT_RETIRED = 200


class ClassNumbers:
    """A class is numbered after one of its examples. `names` has None for a number whose class has gone.

    `site_key` tells this site from others, and stays the same if it moves.
    """

    def __init__(self, database: Database) -> None:
        self._path = database.site / _FILE_NAME
        self.site_key = f"{zlib.crc32(ascii((socket.gethostname(), database.site.resolve())).encode()):08x}"
        self.names: dict[int, str | None] = {}
        with suppress(OSError, ValueError, KeyError):
            stored = json.loads(self._path.read_bytes())
            self.site_key, self.names = stored["site_key"], {int(key): name for key, name in stored["names"].items()}

    def follow(self, db: Connection) -> dict[int, str | None]:
        """Catch up with the site, and give what changed. In a merge, the class that keeps its name keeps its number."""
        class_of = dict(
            db.execute("SELECT id, class_name FROM examples WHERE class_name NOT NULL ORDER BY id").fetchall()
        )
        classes = set(class_of.values())
        numbers = {name: number for number, name in self.names.items() if name in classes}
        taken = set(numbers.values())
        for number in (*sorted(self.names, key=lambda each: not self.names[each]), *class_of):
            if number in class_of and number not in taken:
                numbers.setdefault(class_of[number], number)
        names: dict[int, str | None] = dict.fromkeys(sorted(self.names)[-_KEPT_RETIRED:])
        names |= {number: None for number, name in self.names.items() if name}
        names |= {number: name for name, number in numbers.items()}
        changes = {number: name for number, name in names.items() if self.names.get(number) != name}
        self.names = names
        if changes or not self._path.exists():
            with suppress(OSError):  # The numbers are then the examples' own at each start, which nearly always agrees.
                write_atomically(self._path, json.dumps({"site_key": self.site_key, "names": names}).encode())
        return changes
