"""What the page can change. Each route is one action in the site's history."""

from typing import Any

from flask import Blueprint, abort, request

from llmaug_edge.api import Site
from llmaug_edge.core.units import parse_hz
from llmaug_edge.site import groups, ranges, upkeep
from llmaug_edge.site.upkeep import Report
from llmaug_edge.web.retraining import Retrainer
from llmaug_edge.web.views import NUMBER


def field(key: str, kind: type) -> Any:
    """A field of the request's JSON. A list is one of numbers."""
    body = request.get_json()
    value = body.get(key) if isinstance(body, dict) else None
    is_sound = not isinstance(value, list) or all(type(each) is int and 0 < each < 2**62 for each in value)
    if not isinstance(value, kind) or not is_sound:
        abort(400, f"the request needs {key}")
    return value


def _edges_hz() -> tuple[float, float]:
    return parse_hz(field("lower", str)), parse_hz(field("upper", str))


def actions(site: Site, retrainer: Retrainer) -> Blueprint:
    routes, database = Blueprint("actions", __name__, url_prefix="/api"), site.database

    @routes.post(f"/groups/<{NUMBER}:group>/name")
    def name_group(group: int) -> Report:
        # A stray may have left the pool since it was unticked.
        leave_out = set(field("leave_out", list)) & {member["id"] for member in site.group(group)}
        choices = {key: field(key, bool) for key in ("unit", "distinct")}
        report = groups.name_group(database, group, field("name", str), leave_out, at_once=True, **choices)
        retrainer.request()
        return report

    @routes.post("/retrain")
    def retrain() -> Report:
        retrainer.request(is_own_action=True)
        return {"done": "retraining"}

    simple = {
        "/undo": lambda: upkeep.undo(database, field("action", int)),
        "/redo": lambda: upkeep.redo(database, field("action", int)),
        "/rename": lambda: site.rename(field("name", str), field("new_name", str)),
        "/forget": lambda: site.forget(field("name", str)),
        "/restore": lambda: site.restore(field("name", str), discard=field("discard", bool)),
        "/notices/dismiss": lambda: upkeep.dismiss_notices(database, field("numbers", list)),
        "/ignored/preview": lambda: ranges.preview(database, *_edges_hz()),
        "/ignored": lambda: site.ignore(*_edges_hz()),
    }
    numbered = {
        "/groups/{}/ignore": site.ignore_group,
        "/groups/{}/readmit": site.stop_ignoring_group,
        "/ignored/{}/remove": site.stop_ignoring,
        "/models/{}/activate": site.rollback,
        "/examples/{}/confirm": lambda number: site.confirm([number]),
        "/examples/{}/forget": lambda number: site.forget(examples=[number]),
    }
    for path, action in simple.items():
        routes.add_url_rule(path, path, action, methods=["POST"])
    for path, act_on in numbered.items():
        rule = path.format(f"<{NUMBER}:number>")
        routes.add_url_rule(rule, path, lambda number, act_on=act_on: act_on(number), methods=["POST"])
    return routes
