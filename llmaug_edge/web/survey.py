"""The survey's page: the report itself, with a way to teach from each emitter."""

import shlex
from pathlib import Path

from flask import Blueprint, Response, request, send_from_directory

from llmaug_edge.api import Site
from llmaug_edge.site.emitters import name_emitter
from llmaug_edge.site.survey import Choice, site_survey
from llmaug_edge.site.upkeep import Report
from llmaug_edge.survey.report import TEMPLATES
from llmaug_edge.web.actions import field
from llmaug_edge.web.retraining import Retrainer
from llmaug_edge.web.views import NUMBER

_TEMPLATE = Path(__file__).parent / "templates" / "survey.html"
_SPANS = {"": "All", "1h": "Last hour", "24h": "Last day", "7d": "Last week"}


def survey(site: Site, retrainer: Retrainer) -> Blueprint:
    routes = Blueprint("survey", __name__)

    def drawn(template: Path | None = None, **more: object) -> str:
        choice, surveyed = Choice.of(request.args.get("since") or None), site_survey(site.database)
        return surveyed.html(choice, surveyed.report(choice), template, **more)

    @routes.get("/survey")
    def page() -> str:
        status = site.status()
        return drawn(
            _TEMPLATE,
            spans=_SPANS,
            asked=request.args.get("since", ""),
            undo=status["undo"],
            names=[each["name"] for each in status["classes"]],
            site_option=shlex.join(["--site", str(site.folder.resolve())]),
        )

    @routes.get("/survey/report.html")
    def report() -> Response:
        return Response(drawn(), headers={"Content-Disposition": "attachment; filename=survey.html"})

    @routes.get("/survey/report.css")
    def style() -> Response:
        return send_from_directory(TEMPLATES, "report.css")

    @routes.post(f"/api/emitters/<{NUMBER}:emitter>/name")
    def teach(emitter: int) -> Report:
        choices = {key: field(key, bool) for key in ("unit", "distinct")}
        report = name_emitter(site.database, emitter, field("name", str), at_once=True, **choices)
        retrainer.request()
        return report

    return routes
