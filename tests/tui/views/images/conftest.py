from dataclasses import replace
from functools import cache

import pytest
from support.contexts import context_of


@cache
def _fitted(values, steps):
    return context_of(None, {"data.name": "digits", **dict(values)}, steps=steps)


@pytest.fixture
def digits():
    """Return a function that gives the context of a model of the digits, by default a network."""

    def context(values=(), steps=20, **options):
        fitted = _fitted(tuple(dict(values or {"model.name": "mlp"}).items()), steps)
        return replace(fitted, options=replace(fitted.options, **options), cache={})

    return context
