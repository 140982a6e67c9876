from tests.support import KNOWN, band, refusal, run, save


def test_a_mistyped_site_or_label_is_pointed_out(taught, tmp_path):
    path, typo = save(tmp_path / "x_250k.cf32", band(KNOWN).iq), tmp_path / "sitee"
    assert "did you mean 'site'?" in run("replay", path, "--site", typo).stderr
    assert "did you mean 'site'?" in refusal("retrain", "--site", typo)
    assert "made a new site" in run("label", path, "--as", "x", "--site", typo).stderr
    assert not run("label", path, "--as", "x", "--site", tmp_path / "garden").stderr
    saving = ("--save", tmp_path / "out", "--save-label", "dorbell", "--save-label", "Unknown")
    (line,) = run("replay", path, *saving, "--site", taught.folder).stderr.splitlines()
    assert "did you mean 'doorbell'?" in line
