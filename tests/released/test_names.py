"""The released names of presets, lessons, data sets and solvers, and the keys that they take."""

from support.released import keys, names, recorded

RECORD = recorded("names")


def test_every_name_is_still_listed():
    listed = names()
    for topic, released in RECORD["names"].items():
        assert set(released) <= set(listed[topic]), topic


def test_every_key_keeps_its_default_and_takes_every_value_that_it_took():
    current = keys()
    assert RECORD["keys"].keys() <= current.keys()
    for name, old in RECORD["keys"].items():
        new = current[name]
        assert (new["kind"], new["default"]) == (old["kind"], old["default"]), name
        assert set(old["words"]) <= set(new["words"]), name
        (old_low, old_high), (low, high) = (map(float, key["range"]) for key in (old, new))
        assert low <= old_low, name
        assert high >= old_high, name
