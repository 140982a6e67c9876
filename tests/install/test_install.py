"""Install as a user would, into a clean environment, and follow the README there."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import urllib.request

import numpy as np
import pytest
import zmq

from tests.sources.dongle import serving
from tests.support import KNOWN, ROOT, band, captures, free_address, require, running

MOST_INSTALLED_BYTES = 500e6


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    require(os.environ.get("CI") == "true", "CI=true, since it downloads every dependency")
    folder = tmp_path_factory.mktemp("clone")
    for name in ("llmaug_edge", "grc_flows"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--message", "Test"]):
        call("git", *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, clone)
    (path,) = folder.iterdir()
    return path


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_a_clean_install_runs_the_readme(clone, wheel, origin, tmp_path, monkeypatch):
    venv = tmp_path / "venv"
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.chdir(tmp_path)
    call(sys.executable, "-m", "venv", venv)
    call(venv / "bin/pip", "install", wheel if origin == "wheel" else f"git+{clone.as_uri()}")
    assert sum(path.lstat().st_size for path in venv.rglob("*")) < MOST_INSTALLED_BYTES
    assert "torch" not in call(venv / "bin/pip", "list")
    monkeypatch.setenv("PATH", f"{venv / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("LLMAUG_EDGE_SITE", str(tmp_path / "site"))
    assert "macro-F1" in call("llmaug-edge", "demo")
    call("llmaug-edge", "install-blocks", "--into", "blocks", "--examples", "flows")
    assert len(list((tmp_path / "blocks").glob("*.yml"))) == 3
    assert (tmp_path / "flows/simulated_band.grc").exists()
    follow_the_readme(tmp_path)


def follow_the_readme(folder):
    lines = re.findall(r"^(?:\$ )?(llmaug-edge .*)", (ROOT / "README.md").read_text(), re.MULTILINE)
    survey, label, retrain, replay, listen_to_dongle, listen, review = (shlex.split(each, True) for each in lines)
    captures(folder / "captures")
    iq = band(KNOWN, 9).iq
    (iq.view(np.float32) * 127.5 + 128).astype(np.uint8).tofile(replay[-1])
    (folder / "recordings").mkdir()
    shutil.copy(replay[-1], folder / "recordings")
    assert "3 emitters" in call(*survey) and (folder / survey[-1]).exists()
    call(*label)
    call(*retrain)
    assert re.findall("|".join(KNOWN), call(*replay)) == list(KNOWN)

    # A free port stands in for each usual one.
    with serving(lambda _: iq) as dongle:
        listen_to_dongle[2] = dongle.address
        assert set(re.findall("|".join(KNOWN), call(*listen_to_dongle, "--duration", 3))) == set(KNOWN)
    address = free_address()
    with zmq.Context() as context, context.socket(zmq.PUSH) as socket:
        socket.sndtimeo = 60_000
        socket.bind(address)
        with running([*listen[:-1], address, "--rate", "250k", "--duration", 2], stdout=subprocess.PIPE) as listener:
            socket.send(iq)
            assert re.findall("|".join(KNOWN), listener.communicate(timeout=60)[0].decode()) == list(KNOWN)
    with running([*review, "--port", 0], stdout=subprocess.PIPE, text=True) as server:
        url = re.search(r"http://\S+", server.stdout.readline())[0]
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        files = re.findall(r'(?:src|href)="([^":]+\.(?:js|css))"', fetch(url).read().decode())
        assert files
        assert all(fetch(url + name.lstrip("/")).read() for name in files)


def test_every_dependency_has_a_wheel_for_the_raspberry_pi(wheel, tmp_path):
    """Raspberry Pi OS 12 has glibc 2.36."""
    platforms = [f"--platform=manylinux{tag}_aarch64" for tag in ("2014", *(f"_2_{minor}" for minor in range(17, 37)))]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--dry-run", "--report=-", "--target", tmp_path]
    report = json.loads(call(*pip, *platforms, "--only-binary=:all:", f"{wheel}[cluster]"))
    files = {each["metadata"]["name"]: each["download_info"]["url"] for each in report["install"]}
    assert all(re.search(r"(aarch64|any)\.whl$", url) for url in files.values())
    assert "aarch64" in files["onnxruntime"]
