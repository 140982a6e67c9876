"""Keep other machines, and other sites' pages, out of the review page."""

import hashlib
import hmac
from urllib.parse import urlsplit

from flask import Flask, Response, abort, redirect, request
from werkzeug.wrappers import Response as BaseResponse

from llmaug_edge.core.hosts import is_loopback

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def protect(app: Flask, token: str | None) -> None:
    # A browser shares a host's cookies between its ports, so each token has a cookie of its own.
    cookie = f"llmaug_edge_{hashlib.sha256((token or '').encode()).hexdigest()[:8]}"

    def is_token(offered: str | None) -> bool:
        return token is not None and hmac.compare_digest((offered or "").encode(), token.encode())

    @app.before_request
    def check() -> BaseResponse | None:
        # A name other than loopback means that a hostile page has pointed its own domain here.
        if token is None and not is_loopback(request.host or "?"):
            abort(403, "open this page as localhost or 127.0.0.1")
        origin, asker = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site", "none")
        is_foreign = asker not in ("none", "same-origin") or (origin and urlsplit(origin).netloc != request.host)
        if request.path.startswith("/api/") and is_foreign:
            abort(403, "other sites' pages cannot use this one")
        if token is None:
            return None
        if request.path == "/" and is_token(request.args.get("token")):
            response = redirect("/")
            response.set_cookie(cookie, token, httponly=True, samesite="Lax")
            return response
        bearer = request.authorization.token if request.authorization else None
        if not is_token(request.cookies.get(cookie)) and not is_token(bearer):
            abort(
                401, "This page needs its token. Open the whole address that llmaug-edge review printed as it started."
            )
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
