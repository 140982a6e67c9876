"""Who may reach the page."""

import socket
from urllib.parse import urlsplit

import pytest

from llmaug_edge.web.app import create_app, serve


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "rebound.invalid"}, 403),
        ({"Origin": "http://localhost:81"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_other_hosts_and_pages_are_kept_out(taught, headers, status):
    client = create_app(taught).test_client()
    assert client.get("/api/status", headers=headers).status_code == status
    assert client.post("/api/ignored", json={"lower": "1M", "upper": "2M"}, headers=headers).status_code == status
    assert client.post("/api/undo", data="x", headers=headers).status_code in (403, 415)
    assert (len(taught.status()["ignored"]), taught.status()["examples"]) == (status == 200, 15)


def test_a_token_is_needed_when_there_is_one(taught):
    client = create_app(taught, "secret").test_client()
    assert [client.get(path).status_code for path in ("/", "/?token=wrong", "/api/status", "/static/page.js")] == [
        401
    ] * 4
    assert client.get("/?token=wrong").mimetype == "text/html"
    assert client.get("/api/status", headers={"Authorization": "Bearer secret"}).status_code == 200
    assert client.get("/?token=secret").status_code == 302
    assert client.get("/api/status").status_code == 200


def test_any_address_but_loopback_gets_a_token(taught, monkeypatch):
    class Unbound:
        effective_port, run = 1, staticmethod(lambda: None)

    monkeypatch.setattr("llmaug_edge.web.app.create_server", lambda *_, **__: Unbound)
    urls = []
    for host in ("127.0.0.1", "0.0.0.0", ""):
        serve(taught, host, 1, urls.append)
    assert ["?token=" in url for url in urls] == [False, True, True]


def test_two_sites_on_one_host_do_not_sign_each_other_out(taught):
    clients = [create_app(taught, token).test_client() for token in ("one", "two")]
    cookies = [
        client.get(f"/?token={token}").headers["Set-Cookie"].split(";")[0]
        for client, token in zip(clients, ("one", "two"), strict=True)
    ]
    for client in clients:
        for cookie in cookies:
            client.set_cookie(*cookie.split("="))
        assert client.get("/api/status").status_code == 200


def test_a_host_with_several_addresses_is_served(taught, monkeypatch):
    addresses = [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (each, 0)) for each in ("127.0.0.1", "127.0.0.2")]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: addresses)
    monkeypatch.setattr("waitress.server.MultiSocketServer.run", lambda server: server.close())
    urls = []
    serve(taught, "sensor.invalid", 0, urls.append)
    assert urlsplit(urls[0]).port > 0
