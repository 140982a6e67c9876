"""The review page's application, and its server."""

import logging
import os
import secrets
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from flask import Flask, Response, jsonify, request
from waitress.server import create_server
from werkzeug.exceptions import BadRequest, HTTPException

from llmaug_edge.api import Site
from llmaug_edge.core.errors import InputError, LlmaugError
from llmaug_edge.core.hosts import is_loopback
from llmaug_edge.web.access import protect
from llmaug_edge.web.actions import actions
from llmaug_edge.web.drafts import drafting
from llmaug_edge.web.retraining import Retrainer
from llmaug_edge.web.survey import survey
from llmaug_edge.web.views import views

TOKEN_VARIABLE = "LLMAUG_EDGE_TOKEN"


def create_app(site: Site, token: str | None = None) -> Flask:
    app, retrainer = Flask(__name__), Retrainer(site)
    app.config["MAX_CONTENT_LENGTH"] = 2**16
    protect(app, token)

    @app.errorhandler(LlmaugError)
    def refuse(error: LlmaugError) -> tuple[Response, int] | HTTPException:
        return explain(BadRequest(str(error)))

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> tuple[Response, int] | HTTPException:
        """The script gets JSON, and a person gets a page."""
        return (jsonify(error=error.description), error.code or 500) if request.path.startswith("/api/") else error

    @app.before_request
    def require_json() -> None:
        """That is what stops another site's form."""
        if request.method == "POST":
            request.get_json()

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    for routes in (views, actions, drafting, survey):
        app.register_blueprint(routes(site, retrainer))
    return app


def serve(site: Site, host: str, port: int, announce: Callable[[str], object]) -> None:
    """Run until interrupted. `announce` is given the page's address once it is open."""
    site.status()
    place = f"[{host}]" if ":" in host else host
    token = os.environ.get(TOKEN_VARIABLE) or (None if host and is_loopback(place) else secrets.token_urlsafe(24))
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    host = "127.0.0.1" if host == "localhost" else host
    try:
        server: Any = create_server(create_app(site, token), host=host, port=port, threads=8)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot serve on {host} port {port}: {error}; choose another --port") from error
    # A name with several addresses gets a socket on each.
    port = server.effective_listen[0][1] if hasattr(server, "effective_listen") else server.effective_port
    announce(f"http://{place}:{port}/" + (f"?{urlencode({'token': token})}" if token else ""))
    server.run()
