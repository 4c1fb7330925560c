from fitscope.solvers import warmup


def test_warmup_warms_up(fitscope, monkeypatch):
    monkeypatch.setattr(warmup, "warm_up", lambda progress: progress("svm", 0.5) or ["It broke."])
    result = fitscope("warmup")
    assert "Every other kernel is compiled" in result.stdout
    assert "It broke." in result.stderr
