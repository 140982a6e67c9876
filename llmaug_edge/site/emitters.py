"""Teach a class from an emitter."""

import json

from llmaug_edge.core.errors import SiteError
from llmaug_edge.core.names import class_name
from llmaug_edge.core.wording import counted
from llmaug_edge.learn.likeness import Specimens
from llmaug_edge.site.figures import figures_of
from llmaug_edge.site.groups import correct_class
from llmaug_edge.site.survey import site_survey
from llmaug_edge.site.upkeep import Report
from llmaug_edge.store import examples
from llmaug_edge.store.database import Database
from llmaug_edge.survey.database import SurveyDatabase
from llmaug_edge.survey.specimens import specimens_of


def name_emitter(
    database: Database, emitter: int, name: str, *, unit: bool = False, distinct: bool = False, at_once: bool = False
) -> Report:
    """A recognised emitter that is given another name corrects the old class, unless it is `distinct` or a `unit`."""
    name, survey = class_name(name), site_survey(database)
    number = survey.number_of(emitter)
    with SurveyDatabase(database.site).reading() as db:
        if not (kept := specimens_of(db, number)):
            raise SiteError(f"no samples of emitter {number} are kept; teach it from its group, or raise survey_mb")
    old_name, correction = survey.labels.get(number, name), ""
    with database.writing() as db, examples.editing(db, f"named emitter {number} {name}", at_once) as edit:
        if old_name != name and not (unit or distinct):
            correction = correct_class(db, edit, old_name, name, Specimens.of([cutout for _, cutout in kept]))
        outcomes = []
        for row, cutout in kept:
            event = json.loads(row["event"])
            example = examples.Example(name, cutout, event["source"], event["sample_start"], unit, figures_of(event))
            outcomes.append(edit.add(example))
    if added := len(outcomes) - outcomes.count("already_there"):
        return {"done": f"added {counted(added, 'example')} of {name}{correction}"}
    return {"done": f"the signals of emitter {number} are examples of {name}{correction}"}
