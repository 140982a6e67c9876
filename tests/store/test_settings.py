import pytest

from llmaug_edge import LlmaugError, Site


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("rate", ["2e6", "2M", "2000000", "2_000_000", "'2 MHz'", "2.0e+6"])
def test_config_as_editors_save_it(tmp_path, encoding, rate):
    (tmp_path / "config.yaml").write_bytes(f"# Zürich\r\nrate: {rate}\r\nllm: gemma3:1b\r\nfreq:\r\n".encode(encoding))
    settings = Site(tmp_path).settings
    assert (settings.rate, settings.llm, settings.freq) == (2e6, "gemma3:1b", None)


def test_arguments_override_the_file(tmp_path):
    (tmp_path / "config.yaml").write_text("augmenter: None\nseed: 4\n")
    settings = Site(tmp_path, seed=9, augmenter=None).settings
    assert (settings.augmenter, settings.seed) == ("none", 9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("augmentor: none", "did you mean augmenter"),
        ("sample_rate: 2M", "did you mean rate"),
        ("rate: fast", "rate: 'fast'"),
        ("rate:2M", "space after the colon"),
        ("seed: 1.5", "whole number"),
        ("llm: [a, b]", "one value"),
        ("a: [", "not valid YAML"),
        ("#" * 70_000, "over 64 KiB"),
    ],
    ids=range(8),
)
def test_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(LlmaugError, match=message):
        Site(tmp_path)
