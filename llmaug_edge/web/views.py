"""What the page reads."""

import shlex
import time

from flask import Blueprint, Response, abort, jsonify, request

from llmaug_edge.api import Site
from llmaug_edge.core.events import iso_time
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.site.status import status
from llmaug_edge.site.upkeep import Report
from llmaug_edge.store import examples, pool
from llmaug_edge.store.cutouts import load_cutout
from llmaug_edge.store.notices import KEPT_NOTICES
from llmaug_edge.stream import waterfall
from llmaug_edge.stream.model import Model, load_or_revise
from llmaug_edge.web import pictures
from llmaug_edge.web.retraining import Retrainer

NUMBER = f"int(max={2**62})"


def _page_status(site: Site) -> Report:
    """Of the models' classes, only the scores before the active one are shown; a large site has thousands."""
    report = status(site.database, KEPT_NOTICES)
    earlier = [each for each in report["models"] if each["model"] < (report["model"] or 0) and "refused" not in each]
    folder = str(site.folder.resolve())
    return report | {
        "site": folder,
        "site_option": shlex.join(["--site", folder]),
        "now": iso_time(time.time()),
        "before": {each["name"]: each["held_out_f1"] for model in earlier[-1:] for each in model["classes"]},
        "models": [model | {"classes": None, "class_count": len(model["classes"])} for model in report["models"]],
    }


def _list_name(group: Report) -> str:
    return "known" if group["label"] != UNKNOWN else "scraps" if group.get("scrap") else "unknown"


def views(site: Site, retrainer: Retrainer) -> Blueprint:
    routes = Blueprint("views", __name__, url_prefix="/api")
    model: Model | None = None

    @routes.get("/status")
    def site_status() -> Response:
        nonlocal model
        # The job's state comes first: once it says that it has finished, its model is in the report.
        retraining, model = retrainer.state, load_or_revise(site.database, model)
        return jsonify(_page_status(site) | {"retraining": retraining})

    @routes.get("/groups")
    def groups() -> Response:
        """The first `count` of each list, and those that the operator is at work on."""
        count, held = max(request.args.get("count", 12, type=int), 0), request.args.getlist("hold", type=int)
        every: dict[str, list[Report]] = {"unknown": [], "scraps": [], "known": []}
        for group in site.groups():
            every[_list_name(group)].append(group)
        lists = {
            name: own[:count] + [each for each in own[count:] if each["group"] in held] for name, own in every.items()
        }
        return jsonify(lists=lists, more=lists != every, scrap_count=len(every["scraps"]))

    @routes.get(f"/groups/<{NUMBER}:group>")
    def members(group: int) -> Response:
        return jsonify(site.group(group))

    @routes.get(f"/<any(signals, examples):table>/<{NUMBER}:number>")
    def picture(table: str, number: int) -> Response:
        with site.database.reading() as db:
            digest = (
                pool.signal_digest(db, number)
                if table == "signals"
                else examples.example_numbered(db, number)["digest"]
            )
            cutout = load_cutout(db, digest or abort(404, "that signal is no longer kept"))
        return jsonify(pictures.signal_picture(cutout, is_large="large" in request.args))

    @routes.get("/map")
    def embedding_map() -> Response:
        return jsonify(pictures.embedding_map(site.database))

    @routes.get("/live")
    def live() -> Response:
        return jsonify(waterfall.view(site.folder))

    return routes
