"""The review page's routes, and its server."""

import logging
import os
import secrets
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from flask import Flask, Response, abort, jsonify, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from llmaug_edge.api import Site
from llmaug_edge.core.errors import InputError, LlmaugError
from llmaug_edge.core.hosts import is_loopback
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.core.units import parse_hz
from llmaug_edge.site.status import status as site_status
from llmaug_edge.store import pool
from llmaug_edge.store.cutouts import load_cutout
from llmaug_edge.stream import waterfall
from llmaug_edge.web import pictures
from llmaug_edge.web.access import protect
from llmaug_edge.web.retraining import Retrainer

TOKEN_VARIABLE = "LLMAUG_EDGE_TOKEN"
_NOTICES_SHOWN = 100
_ID = f"int(max={2**62})"


def _field(key: str, kind: type) -> Any:
    """A field of the request's JSON. Needing JSON is also what stops another site's form."""
    body = request.get_json()
    value = body.get(key) if isinstance(body, dict) else None
    if not isinstance(value, kind) or (isinstance(value, list) and not all(type(each) is int for each in value)):
        abort(400, f"the request needs {key}")
    return value


def create_app(site: Site, token: str | None = None) -> Flask:
    app, retrainer = Flask(__name__), Retrainer(site)
    app.config["MAX_CONTENT_LENGTH"] = 2**16
    protect(app, token)

    @app.errorhandler(LlmaugError)
    @app.errorhandler(HTTPException)
    def explain(error: LlmaugError | HTTPException) -> tuple[Response, int]:
        if isinstance(error, HTTPException):
            return jsonify(error=error.description), error.code or 500
        return jsonify(error=str(error)), 400

    @app.before_request
    def require_json() -> None:
        if request.method == "POST":
            request.get_json()

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/status")
    def status() -> Response:
        report = site_status(site.database, _NOTICES_SHOWN)
        # Only the last two models' classes are shown, and a large site has thousands of the others.
        for model in report["models"]:
            model["class_count"] = len(model["classes"])
        active = next((index for index, model in enumerate(report["models"]) if model["active"]), 0)
        before = [model for model in report["models"][:active] if "refused" not in model][-1:]
        report["before"] = {each["name"]: each["held_out_f1"] for model in before for each in model["classes"]}
        report["models"] = [model | {"classes": None} for model in report["models"]]
        return jsonify(report | {"retraining": retrainer.state})

    @app.get("/api/groups")
    def groups() -> Response:
        every, count = site.groups(), max(request.args.get("count", 12, type=int), 0)
        unknown, known = ([group for group in every if (group["label"] == UNKNOWN) is side] for side in (True, False))
        return jsonify(unknown=unknown[:count], known=known[:count], more=max(len(unknown), len(known)) > count)

    @app.get(f"/api/groups/<{_ID}:group>")
    def members(group: int) -> Response:
        return jsonify(site.group(group))

    @app.get(f"/api/signals/<{_ID}:signal_id>")
    def picture(signal_id: int) -> Response:
        with site.database.reading() as db:
            cutout = load_cutout(db, pool.signal_digest(db, signal_id) or abort(404, "that signal is no longer kept"))
        return jsonify(pictures.signal_picture(cutout))

    @app.get("/api/map")
    def embedding_map() -> Response:
        return jsonify(pictures.embedding_map(site.database))

    @app.get("/api/live")
    def live() -> Response:
        return jsonify(waterfall.view(site.folder))

    @app.post(f"/api/groups/<{_ID}:group>/name")
    def name_group(group: int) -> Response:
        report = site.name_group(group, _field("name", str), leave_out=_field("leave_out", list))
        retrainer.request()
        return jsonify(report)

    @app.post("/api/retrain")
    def retrain() -> Response:
        retrainer.request()
        return jsonify(done="retraining")

    @app.post("/api/undo")
    def undo() -> Response:
        return jsonify(site.undo())

    @app.post("/api/rename")
    def rename() -> Response:
        return jsonify(site.rename(_field("name", str), _field("new_name", str)))

    @app.post(f"/api/models/<{_ID}:version>/activate")
    def rollback(version: int) -> Response:
        return jsonify(site.rollback(version))

    @app.post("/api/ignored")
    def ignore() -> Response:
        return jsonify(site.ignore(parse_hz(_field("lower", str)), parse_hz(_field("upper", str))))

    @app.post(f"/api/ignored/<{_ID}:number>/remove")
    def stop_ignoring(number: int) -> Response:
        return jsonify(site.stop_ignoring(number))

    return app


def serve(site: Site, host: str, port: int, announce: Callable[[str], object]) -> None:
    """Run until interrupted. `announce` is given the page's address once it is open."""
    site.status()
    place = f"[{host}]" if ":" in host else host
    token = os.environ.get(TOKEN_VARIABLE) or (None if host and is_loopback(place) else secrets.token_urlsafe(24))
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    host = "127.0.0.1" if host == "localhost" else host
    try:
        server: Any = create_server(create_app(site, token), host=host, port=port, threads=6)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot serve on {host} port {port}: {error}; choose another --port") from error
    announce(f"http://{place}:{server.effective_port}/" + (f"?{urlencode({'token': token})}" if token else ""))
    server.run()
