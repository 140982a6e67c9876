"""The messages of made-up sensors, laid out as real ones are. The constants of a unit's key are chosen on these."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

# Each reading's length in bits, its usual spread between places, and how far it moves in an hour.
_READINGS = {"temperature": (12, 60, 6), "humidity": (8, 15, 2), "wind": (8, 6, 4), "rain": (12, 300, 0.5)}
_MIDDLES = {"temperature": 600, "humidity": 55, "wind": 8, "rain": 900}


@dataclass(frozen=True)
class Layout:
    """`fields` are names and lengths, in the order in which they are sent."""

    fields: tuple[tuple[str, int], ...]
    constant: int
    is_low_bit_first: bool

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        naming = [("id", int(rng.choice([4, 6, 8, 8, 8, 8, 14, 16, 28]))), ("flags", 2), ("channel", 2)]
        readings = [(name, _READINGS[name][0]) for name in list(_READINGS)[: rng.choice([1, 2, 2, 2, 4])]]
        body = naming + readings
        if rng.random() < 0.15:  # Most makers put the id first, but not all.
            body = [body[index] for index in rng.permutation(len(body))]
        opening, check = int(rng.choice([0, 0, 4, 8, 12, 24])), int(rng.choice([0, 4, 8, 8, 8, 16]))
        return cls((("constant", opening), *body, ("check", check)), int(rng.integers(2**24)), rng.random() < 0.3)

    def message(self, values: dict[str, int]) -> str:
        bits = ""
        for name, length in self.fields:
            value = {"constant": self.constant, "check": zlib.crc32(bits.encode())}.get(name, values.get(name, 0))
            bits += f"{value % 2**length:0{length}b}"[:length][:: -1 if self.is_low_bit_first else 1]
        return bits

    def messages(self, hours: np.ndarray, rng: np.random.Generator, distance: float = 1.0) -> list[str]:
        """Of one unit, at these rising times. Now and then a bit is wrong, or a flag changes.

        Units at a small `distance` share their weather.
        """
        unit = {"id": int(rng.integers(2**32)), "channel": int(rng.choice([0, 0, 1, 2]))}
        walks = {
            name: rng.normal(_MIDDLES[name], distance * spread)
            + np.cumsum(rng.normal(0, hourly * np.diff(hours, prepend=0) ** 0.5))
            for name, (_, spread, hourly) in _READINGS.items()
        }
        messages = []
        for index in range(len(hours)):
            readings = {name: abs(round(walk[index])) for name, walk in walks.items()}
            bits = self.message(unit | readings | {"flags": int(rng.random() < 0.03)})
            if rng.random() < 0.03:
                place = rng.integers(len(bits))
                bits = bits[:place] + "10"[int(bits[place])] + bits[place + 1 :]
            messages.append(bits)
        return messages
