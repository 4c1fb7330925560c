from fitscope.solvers import warmup


def test_warmup_warms_up(fitscope, monkeypatch):
    monkeypatch.setattr(warmup, "warm_up", lambda progress: progress("svm", 0.5) or ["It broke."])
    result = fitscope("warmup")
    assert "Every other kernel is compiled" in result.stdout
    assert "It broke." in result.stderr


def test_warmup_claims_nothing_if_the_cache_cannot_be_written(fitscope, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(warmup, "warm_up", full)
    result = fitscope("warmup")
    assert result.stdout == ""
    assert "No space left" in result.stderr and "FITSCOPE_CACHE" in result.stderr
