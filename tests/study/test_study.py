"""These need the extra `train`."""

import importlib.util
import json
import subprocess
import sys

import numpy as np
import pytest

from llmaug_edge.encoder.network import Network
from tests.support import ROOT, captures, refusal, require, run, run_json, shared


@pytest.fixture(autouse=True)
def _torch():
    require(importlib.util.find_spec("torch"), "the extra `train`")


def test_a_quick_study_with_a_real_llm_resumes_and_reports(ollama, tmp_path):
    data, out = captures(tmp_path / "data", ["doorbell", "rain gauge"], 8), tmp_path / "out"
    (data / "doorbell").rename(data / "<b>$x^$")
    arguments = ("compare", data, "--quick", "--out", out)
    without = run_json(*arguments, "--augmenter", "none")
    assert {"gan", "vae", "ddpm", "gaussian", "traditional", "none", "oracle", "copies"} == {
        row["method"] for row in without
    }
    done = run(*arguments, "--augmenter", "ollama")
    assert "networks: 0 to run" in done.stderr
    rows = {(row["encoder"], row["method"]): row for row in json.loads((out / "results.json").read_text())["summary"]}
    assert rows["pretrained", "product"]["f1"] > 0.95
    assert rows["pretrained", "llm"]["neighbour_agreement"] > 0.95
    assert rows["learnt", "llm"]["tokens_per_sample"] > 0
    page = (out / "report.html").read_text()
    assert page.count('src="') == page.count('src="data:') == 5
    assert "different study" in refusal(*arguments, "--augmenter", "none", "--seed", "7")


def test_a_folder_of_spectrogram_images(tmp_path):
    options = ("--quick", "--shots", "2", "--seeds", "1", "--augmenter", "none", "--out", tmp_path)
    rows = run_json("compare", shared("data/interference"), *options)
    found = {(row["encoder"], row["shots"], row["f1_interval"]) for row in rows if row["method"] != "oracle"}
    assert found == {("learnt", 2, None)}


def test_a_broken_image_is_named(tmp_path):
    (tmp_path / "clean").mkdir()
    (tmp_path / "clean/1.png").write_text("not found")
    assert "1.png: it is not a whole PNG" in refusal("compare", tmp_path, "--augmenter", "none")


def test_the_slow_parts_can_be_skipped(tmp_path):
    from llmaug_edge.study.plan import Prompting, make_plan

    data = captures(tmp_path / "data", ["doorbell", "rain gauge"], 2)
    rows = run_json("compare", data, "--quick", "--skip", "generators", "--augmenter", "none", "--out", tmp_path)
    assert {row["method"] for row in rows} == {"none", "traditional", "gaussian", "copies", "oracle"}
    plans = [make_plan(5, 0, Prompting("rows", 10, 4), False, skipped=each) for each in ([], ["prompts"])]
    assert [len(plan.ablations) for plan in plans] == [5, 0]


@pytest.mark.parametrize("name", ["gan", "vae", "ddpm"])
def test_each_generator_learns_its_classes(name):
    import torch

    from llmaug_edge.study.generators import generate

    torch.manual_seed(0)
    torch.set_num_threads(1)
    classes = np.arange(3).repeat(6)
    pictures = np.random.default_rng(0).normal(-0.5, 0.1, (18, 32, 32)).astype(np.float32)
    pictures[np.arange(18), :, 5 + 10 * classes] = 0.9
    made = generate(name, pictures, classes, 0.6)
    assert (made.mean(axis=1).argmax(axis=1) == 5 + 10 * classes).all()
    assert np.abs(made - pictures).mean() < 0.2


def test_paired_figures_match_scipy():
    from scipy import stats

    from llmaug_edge.study.summary import labels_needed, summarise

    f1s = {"none": [0.5, 0.6, 0.7], "llm": [0.7, 0.75, 0.9], "oracle": [0.8] * 3}
    rows = summarise(
        [{"encoder": "e", "method": m, "shots": 5, "seed": s, "f1": v[s]} for m, v in f1s.items() for s in range(3)]
    )
    assert rows[0]["f1_against_none"]["p"] == pytest.approx(stats.ttest_rel(f1s["llm"], f1s["none"]).pvalue)
    assert [(each["method"], each["shots"]) for each in labels_needed(rows)] == [("llm", 5), ("none", None)]


def test_pretraining_makes_both_networks(tmp_path):
    command = [
        sys.executable,
        "-m",
        "tools.pretrain",
        "--scale",
        "0.003",
        "--work",
        tmp_path / "work",
        "--out",
        tmp_path,
    ]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    assert Network(tmp_path / "frames.onnx").families == Network(tmp_path / "signals.onnx").families
