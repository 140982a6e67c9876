"""Time `survey` on a full log: `python -m tools.bench.large_survey`. It needs about 1 GB of temporary space.

The rows all lie in the last 25 hours, which is the hardest case, and the day that is asked for begins within an hour.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from llmaug_edge.core.events import iso_time
from llmaug_edge.survey.coverage import Band, Visit
from llmaug_edge.survey.database import HOUR_S, SurveyDatabase
from llmaug_edge.survey.emitter import Emitter, Profile
from llmaug_edge.survey.ledger import Ledger, today

EMITTERS, HOURS = 200, 25
_LOWEST_HZ, _STEP_HZ, _LENGTH_S = 430_000_000, 25_000, 0.05


def fill(database: SurveyDatabase, rows: int, first_s: float) -> None:
    ledger, last_s, emitters = Ledger(), first_s + HOURS * HOUR_S, []
    for number in range(1, EMITTERS + 1):
        profile = Profile(0.0, [_LOWEST_HZ + number * _STEP_HZ], 10e3, False, 20, -30, _LENGTH_S, proofs=2)
        profile.modulations["ook"], each_hour = 1, rows // EMITTERS // HOURS
        emitters.append(Emitter(number, profile, first_s, last_s, rows // EMITTERS))
        ledger.hours |= {(number, int(first_s // HOUR_S) + n): [each_hour, each_hour * _LENGTH_S] for n in range(HOURS)}
    band = Band(0.0, _LOWEST_HZ, _LOWEST_HZ + (EMITTERS + 1) * _STEP_HZ)
    ledger.visits = {n: Visit(band, first_s + n * HOUR_S, first_s + (n + 1) * HOUR_S, HOUR_S) for n in range(HOURS)}
    ledger.close(emitters, "")
    middle_hz = f"{_LOWEST_HZ} + (n % {EMITTERS} + 1) * {_STEP_HZ}"
    with database.writing() as db:
        ledger.save(db, "")
        db.execute(
            f"WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter LIMIT {rows}) INSERT INTO log"
            f" SELECT NULL, {first_s} + n * {HOURS * HOUR_S / rows}, {_LENGTH_S}, {_LENGTH_S}, n % {EMITTERS} + 1,"
            f" {middle_hz} - 5000, {middle_hz} + 5000, 200, -300, NULL, '{{25}}6dc5dd8', 1, n, {today()} FROM counter"
        )


def processor_s(*arguments: object) -> float:
    """Of the whole command, starting Python included."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "llmaug_edge", *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return round(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, 2)


@click.command()
@click.option("--rows", default=10_000_000)
def main(rows: int) -> None:
    first_s = (time.time() // HOUR_S - HOURS) * HOUR_S
    day, minute = (("--since", iso_time(first_s + seconds)) for seconds in (HOUR_S / 2 + 1, HOURS * HOUR_S - 60))
    with tempfile.TemporaryDirectory() as folder:
        fill(database := SurveyDatabase(Path(folder)), rows, first_s)
        (database.site / "config.yaml").touch()
        jobs = {
            "all": (),
            "day": day,
            "day_report": (*day, "--html", f"{folder}/x.html"),
            "minute_log": (*minute, "--log"),
        }
        times_s = {name: processor_s("survey", *more, "--site", folder) for name, more in jobs.items()}
        status_s = processor_s("status", "--site", folder)
        print(json.dumps({"rows": rows, "mb": database.path.stat().st_size // 10**6, "status": status_s, **times_s}))


if __name__ == "__main__":
    main()
