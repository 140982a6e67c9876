import os
import shutil
import signal
import socket
import subprocess

import pytest
from hypothesis import settings

from llmaug_edge import Site
from tests.support import ROOT, SYSTEM_PYTHON, captures, require

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.register_profile("long", max_examples=4000, deadline=None, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
# A shell's background job ignores Ctrl-C, and so would every command that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test may reach the user's own site or Ollama: the default host is a port that refuses."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        patch.setenv("OLLAMA_HOST", f"127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv("LLMAUG_EDGE_SITE", str(tmp_path_factory.mktemp("default") / "site"))
        patch.setenv("PYTHONPATH", str(ROOT))
        yield


@pytest.fixture(scope="session")
def _taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    site = Site(folder / "site")
    site.label(captures(folder / "captures"), by_folder=True)
    site.retrain(augmenter="gaussian")
    return site.folder


@pytest.fixture
def taught(_taught, tmp_path):
    """A site of its own, with model 1 of the three `KNOWN` devices."""
    return Site(shutil.copytree(_taught, tmp_path / "site"), augmenter="gaussian")


@pytest.fixture
def ollama(monkeypatch):
    host = os.environ.get("LLMAUG_EDGE_TEST_OLLAMA")
    require(host, "an Ollama server with a small model, named in LLMAUG_EDGE_TEST_OLLAMA")
    monkeypatch.setenv("OLLAMA_HOST", host)
    return host


@pytest.fixture(scope="session")
def gnuradio_env(tmp_path_factory):
    """An environment in which the system's GNU Radio runs, with a home of its own."""
    env = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path_factory.mktemp("home"))}
    present = shutil.which("grcc", path=env["PATH"])
    require(present and not subprocess.run([SYSTEM_PYTHON, "-c", "import gnuradio"], env=env).returncode, "GNU Radio")
    return env
