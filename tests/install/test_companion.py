"""The shipped blocks and flowgraphs, compiled and run by GNU Radio itself."""

import os
import subprocess

import numpy as np
import pytest
import yaml

from llmaug_edge import Site
from llmaug_edge.install.companion import FLOWS
from tests.sources.dongle import serving
from tests.stream.flowgraph import listening
from tests.support import COMMAND, KNOWN, SYSTEM_PYTHON, band, free_address, run, run_json, running, save, wait_until


@pytest.fixture(scope="module")
def compiled(gnuradio_env, tmp_path_factory):
    folder = tmp_path_factory.mktemp("flows")
    run(
        "install-blocks",
        "--examples",
        folder,
        env={"HOME": gnuradio_env["HOME"], "PYTHONPATH": os.environ["PYTHONPATH"]},
    )
    subprocess.run(["grcc", "-o", folder, *folder.glob("*.grc")], env=gnuradio_env, check=True, capture_output=True)
    return folder


def command(compiled, name, **parameters):
    return [SYSTEM_PYTHON, "-u", compiled / f"{name}.py", *(f"--{key}={value}" for key, value in parameters.items())]


@pytest.mark.parametrize("flow", sorted(FLOWS.glob("*.grc")), ids=lambda path: path.stem)
def test_no_block_is_dropped(compiled, flow):
    script = (compiled / f"{flow.stem}.py").read_text()
    for block in yaml.safe_load(flow.read_text())["blocks"]:
        assert f"self.{block['name']} = " in script


def test_the_simulated_band_needs_no_options_even_for_a_late_listener(compiled, gnuradio_env, tmp_path):
    site, address = Site(tmp_path), free_address()
    with running(command(compiled, "simulated_band", address=address, period=3), env=gnuradio_env):
        checks = wait_until(
            lambda: (
                (
                    done := subprocess.run(
                        doctor(address, site), capture_output=True, text=True, env=home(gnuradio_env)
                    )
                ).returncode
                == 0
                and done.stdout
            )
        )
        with listening(address, site) as listener:
            wait_until(
                lambda: len({round(each["freq_lower_hz"], -4) for each in listener.signals if each["snr_db"] > 8}) >= 3
            )
            assert listener.finish()["samples_lost"] == 0
    assert all(433.8e6 < each["freq_lower_hz"] < 434.05e6 for each in listener.signals)
    assert "250 kS/s" in checks
    assert [line.split()[-1] for line in checks.splitlines() if line.startswith("blocks")] == ["installed"]


def doctor(address, site):
    return [*COMMAND, "doctor", address, "--site", site.folder]


def home(gnuradio_env):
    return os.environ | {"HOME": gnuradio_env["HOME"]}


def test_results_return_to_the_flowgraph(compiled, gnuradio_env, taught, tmp_path):
    path, address, results = save(tmp_path / "x", band(KNOWN * 6).iq), free_address(), free_address()
    flow = command(compiled, "play_recording", address=address, results=results, path=path)
    with (
        listening(address, taught, "--pmt", results),
        running(flow, env=gnuradio_env, stdout=subprocess.PIPE, text=True) as process,
    ):
        line = next(line for line in process.stdout if "(label . power meter)" in line)
    assert "(type . signal)" in line


def test_a_flowgraph_saves_only_the_chosen_class(compiled, gnuradio_env, taught, tmp_path):
    path, address, results = save(tmp_path / "x", band(KNOWN * 8).iq), free_address(), free_address()
    flow = command(
        compiled,
        "save_one_class",
        address=address,
        results=results,
        path=path,
        wanted="thermometer",
        folder=tmp_path / "caught",
    )
    with listening(address, taught, "--pmt", results), running(flow, env=gnuradio_env):
        wait_until(lambda: len(list(tmp_path.glob("caught/*"))) >= 4)
    caught = sorted(tmp_path.glob("caught/*"), key=lambda path: path.stat().st_mtime)[:3]
    assert [event["label"] for event in run_json("replay", *caught, "--site", taught.folder)[:-1]] == [
        "thermometer"
    ] * 3


def test_doctor_says_how_to_mend_each_part(tmp_path):
    (tmp_path / "config.yaml").write_text("raet: 1M")
    env = {"HOME": str(tmp_path), "PATH": "", **{key: os.environ[key] for key in ("PYTHONPATH", "OLLAMA_HOST")}}
    details = [check["detail"] for check in run_json("doctor", free_address(), "--site", tmp_path, env=env, status=1)]
    for detail, cure in zip(
        details,
        ("did you mean rate", "apt install", "install-blocks", "start the flowgraph", "ollama serve"),
        strict=True,
    ):
        assert cure in detail


def test_doctor_sets_a_dongles_gain_and_sees_it_clip(tmp_path):
    with serving(lambda _: np.full(4096, 2, np.complex64)) as dongle:
        checks = run_json("doctor", dongle.address, "--freq", "433.92M", "--gain", 30, "--site", tmp_path)
    assert (4, 300) in dongle.commands
    assert "lower the gain" in next(check["detail"] for check in checks if check["check"] == "stream")
