"""The page's box for teaching from words."""

from flask import Blueprint

from llmaug_edge.api import Site
from llmaug_edge.site import drafts
from llmaug_edge.site.upkeep import Report
from llmaug_edge.web.actions import field
from llmaug_edge.web.pictures import signal_picture
from llmaug_edge.web.retraining import Retrainer, settings_now


def drafting(site: Site, retrainer: Retrainer) -> Blueprint:
    routes = Blueprint("drafts", __name__, url_prefix="/api/drafts")

    def shown(draft: drafts.Draft) -> Report:
        picture = signal_picture(drafts.clearest(draft.recipe, is_opening=True))
        return drafts.draft_report(site.database, draft) | {"picture": picture}

    def typed_recipe() -> drafts.Draft:
        return drafts.make_draft(site.settings, field("recipe", str), None)

    @routes.post("/text")
    def from_text() -> Report:
        return shown(drafts.make_draft(settings_now(site), None, field("text", str)))

    @routes.post("/recipe")
    def from_recipe() -> Report:
        return shown(typed_recipe())

    @routes.post("/teach")
    def teach() -> Report:
        (taught,) = drafts.teach_recipe(site.database, field("name", str), typed_recipe().recipe, True)["classes"]
        retrainer.request()
        return {"done": "; ".join([f"taught {taught['name']} from its recipe", *taught["warnings"]])}

    return routes
