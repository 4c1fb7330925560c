def test_export_prints_a_script(fitscope, capsys):
    exec(fitscope("export", "--preset", "line-exact").stdout, {})
    assert "train mse: 0.80658456" in capsys.readouterr().out
