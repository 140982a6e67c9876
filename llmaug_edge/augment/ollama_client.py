"""A local Ollama server, under one deadline: no proxy, no cloud model, no download, no silent truncation."""

import json
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import httpx
import ollama

from llmaug_edge.core.errors import LlmError
from llmaug_edge.core.hosts import is_loopback

RECOMMENDED_MODEL = "gemma3:1b"
# Reading a description takes a larger model than writing rows does.
RECOMMENDED_READER, _LEAST_READER_BYTES = "smollm2:1.7b", 900e6
DEFAULT_HOST = "127.0.0.1:11434"
_CONTEXT_TOKENS = 4096
_LISTING_S, _CHOOSING_S = 3.0, 20.0
_CLOUD_ENDINGS = (":cloud", "-cloud")
# A cloud model's entry is a stub of a few hundred bytes, whatever it is called.
_LEAST_MODEL_BYTES = 2**20
# One request gets this long, or a sixth of a longer deadline, so that a hung server is given up on early.
_REQUEST_S = 45.0
_MAX_REPLY_CHARACTERS = 2**18
# The most that the server gives.
_TOP_TOKENS = 20
_FAILURES = (
    ollama.ResponseError,
    httpx.HTTPError,
    httpx.InvalidURL,
    OSError,
    ValueError,
    KeyError,
    TypeError,
    AttributeError,
)

type Entry = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    """`complete` is false if the text was cut off, in which case its last line is not to be trusted."""

    text: str
    complete: bool
    prompt_tokens: int
    reply_tokens: int


class _StrictTransport(httpx.HTTPTransport):
    """Asks the server to refuse an overlong prompt; the client library has no argument for that."""

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        if request.url.path.endswith("/api/generate"):
            body = json.loads(request.content) | {"truncate": False, "shift": False}
            headers = {key: value for key, value in request.headers.items() if key != "content-length"}
            request = httpx.Request("POST", request.url, headers=headers, json=body, extensions=request.extensions)
        return super().handle_request(request)


def resolve_host(configured: str | None) -> str:
    """Only the settings can name another machine; the environment alone cannot."""
    if configured:
        return configured
    # A server's own OLLAMA_HOST often says "every interface", which a client reads as "this machine".
    host = os.environ.get("OLLAMA_HOST", "").strip().strip("'\"") or DEFAULT_HOST
    scheme, separator, place = host.rpartition("://")
    for anywhere, here in (("0.0.0.0", "127.0.0.1"), ("[::]", "[::1]")):
        if place.partition("/")[0] == anywhere or place.startswith(f"{anywhere}:"):
            host = scheme + separator + place.replace(anywhere, here, 1)
    if not is_loopback(host):
        raise LlmError(f"OLLAMA_HOST names another machine ({host}); to send embeddings there, give --ollama-host")
    return host


class Llm:
    """Raises LlmError on any failure, and once `timeout_s` have passed since it was made.

    With no `name` it is the smallest model that will do, which is a larger one if it is `to_read`.
    """

    def __init__(
        self, host: str | None, name: str | None, timeout_s: float, threads: int | None = None, to_read: bool = False
    ) -> None:
        self.host = resolve_host(host)
        self._advised = RECOMMENDED_READER if to_read else RECOMMENDED_MODEL
        self._least_bytes = _LEAST_READER_BYTES if to_read and not name else 0
        # A reader's first request loads a large model, and has the whole lesson to take in.
        request_share = 1 / 2 if to_read else 1 / 6
        self._deadline_s, self._request_s = time.monotonic() + timeout_s, max(_REQUEST_S, timeout_s * request_share)
        self._options = {"num_ctx": _CONTEXT_TOKENS, "repeat_penalty": 1.0} | (
            {"num_thread": threads} if threads else {}
        )
        installed = self._bounded(self._connect_and_list, min(_LISTING_S, timeout_s))
        self.name, self.digest = self._bounded(lambda: self._choose(installed, name), min(_CHOOSING_S, timeout_s))
        # This makes the server refuse a model that it would forward to another machine.
        self._suffix = ":local"

    def _connect_and_list(self) -> list[Entry]:
        self._client = ollama.Client(
            self.host,
            timeout=httpx.Timeout(self._request_s + 1, connect=2),
            trust_env=False,
            follow_redirects=False,
            transport=_StrictTransport(trust_env=False),
        )
        # The library adds OLLAMA_API_KEY, which is the user's key to the cloud service.
        self._client._client.headers.pop("authorization", None)
        return [dict(entry) for entry in self._ask("GET", "/api/tags")["models"] or ()]

    def _ask(self, method: str, path: str, **request: Any) -> Entry:
        """The library's own types leave out `remote_host`."""
        return dict(self._client._request_raw(method, path, **request).json())

    def _choose(self, installed: list[Entry], wanted: str | None) -> tuple[str, str]:
        if wanted:
            names = (wanted.lower(), f"{wanted.lower()}:latest")
            installed = [each for each in installed if _name(each).lower() in names]
        local = sorted(filter(_is_local, installed), key=lambda each: (each["size"], _name(each)))
        if wanted and not local and (installed or wanted.lower().endswith(_CLOUD_ENDINGS)):
            raise LlmError(f"{wanted} runs in the cloud; choose a local model, such as {self._advised}")
        large = (each for each in local if each["size"] >= self._least_bytes)
        if chosen := next(filter(self._writes_text_locally, large), None):
            return _name(chosen), str(chosen.get("digest") or "")
        if wanted and local:
            raise LlmError(f"{wanted} does not write text on this machine; choose a model such as {self._advised}")
        lack = f"no model {wanted}" if wanted else "no local text model" + " large enough" * bool(self._least_bytes)
        raise LlmError(f"Ollama at {self.host} has {lack}; run `ollama pull {wanted or self._advised}`")

    def _writes_text_locally(self, entry: Entry) -> bool:
        shown = self._ask("POST", "/api/show", json={"model": _name(entry)})
        if "capabilities" not in shown:
            raise LlmError(f"Ollama at {self.host} does not say what its models can do; upgrade it to 0.6.4 or later")
        return "completion" in shown["capabilities"] and not shown.get("remote_host")

    def generate(self, prompt: str, seed: int, max_tokens: int, **request: Any) -> Reply:
        """`request` holds further arguments for the library's `generate`; its `options` are merged in."""
        request["options"] = self._options | {"num_predict": max_tokens, "seed": seed} | request.get("options", {})
        deadline_s = min(self._deadline_s, time.monotonic() + self._request_s)

        def ask_for(model: str) -> Reply:
            text, last, chunk_count = "", None, 0
            for last in self._client.generate(model, prompt, stream=True, think=False, **request):
                text, chunk_count = text + (last.response or ""), chunk_count + 1
                if len(text) > _MAX_REPLY_CHARACTERS or chunk_count > 2 * max_tokens or time.monotonic() > deadline_s:
                    return Reply(text, False, 0, chunk_count)
            if last is None or not last.done:
                return Reply("", False, 0, chunk_count)
            return Reply(text, last.done_reason == "stop", last.prompt_eval_count or 0, last.eval_count or 0)

        return self._locally(ask_for, deadline_s)

    def next_tokens(self, prompt: str) -> dict[str, float]:
        """The log probabilities of the likeliest tokens to follow."""
        request = {"prompt": prompt, "raw": True, "stream": False, "logprobs": True, "top_logprobs": _TOP_TOKENS}
        request["options"] = self._options | {"num_predict": 1, "temperature": 0}

        def ask_for(model: str) -> dict[str, float]:
            reply = self._ask("POST", "/api/generate", json=request | {"model": model})
            if reply["response"] and not reply.get("logprobs"):
                raise LlmError(f"Ollama at {self.host} gives no probabilities; upgrade it to 0.12.11 or later")
            tokens = [each for step in reply.get("logprobs", ()) for each in step["top_logprobs"]]
            return {str(each["token"]): float(each["logprob"]) for each in tokens}

        return self._locally(ask_for, min(self._deadline_s, time.monotonic() + self._request_s))

    def _locally[T](self, ask_for: Callable[[str], T], deadline_s: float) -> T:
        def ask() -> T:
            suffix = self._suffix
            try:
                return ask_for(self.name + suffix)
            except ollama.ResponseError as error:
                if error.status_code != 404 or not suffix:
                    raise
            # Before 0.18 the suffix is taken for part of the name. The model has been seen to be local.
            self._suffix = ""
            return ask_for(self.name)

        return self._bounded(ask, deadline_s - time.monotonic())

    def _bounded[T](self, call: Callable[[], T], seconds: float) -> T:
        """HTTP timeouts are per read, so a server that trickles would escape them."""
        outcome: Future[T] = Future()

        def run() -> None:
            try:
                outcome.set_result(call())
            except Exception as error:
                outcome.set_exception(error)

        if seconds > 0:
            threading.Thread(target=run, daemon=True).start()
        try:
            return outcome.result(max(seconds, 0))
        except (TimeoutError, httpx.ReadTimeout) as error:
            raise LlmError(f"Ollama at {self.host} took too long; restart it, or raise llm_timeout_s") from error
        except (ConnectionError, httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise LlmError(
                f"Ollama does not answer at {self.host}; start it with `ollama serve`, "
                f"and get a model with `ollama pull {self._advised}`"
            ) from error
        except _FAILURES as error:
            raise LlmError(
                f"Ollama at {self.host} failed ({' '.join(str(error).split()):.160}); check its log"
            ) from error


def _name(entry: Entry) -> str:
    return str(entry.get("model") or "")


def _is_local(entry: Entry) -> bool:
    is_stub = (entry.get("size") or 0) < _LEAST_MODEL_BYTES
    return not (is_stub or entry.get("remote_host") or _name(entry).lower().endswith(_CLOUD_ENDINGS))
