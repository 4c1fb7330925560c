"""The benchmark's network in JAX: the whole fit is one compiled scan, in single precision."""

from functools import partial
from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


def scores(layers, X):
    for W, b in layers[:-1]:
        X = jax.nn.relu(X @ W + b)
    W, b = layers[-1]
    return X @ W + b


def loss(layers, X, y):
    return -jnp.take_along_axis(jax.nn.log_softmax(scores(layers, X)), y[:, None], 1).mean()


@partial(jax.jit, static_argnames="rate")
def train(layers, X, y, batches, rate):
    def update(state, rows):
        layers, mean, squares, t = state
        gradient = jax.grad(loss)(layers, X[rows], y[rows])
        mean = jax.tree.map(lambda v, g: BETA1 * v + (1 - BETA1) * g, mean, gradient)
        squares = jax.tree.map(lambda s, g: BETA2 * s + (1 - BETA2) * g * g, squares, gradient)
        step = rate * jnp.sqrt(1 - BETA2**t) / (1 - BETA1**t)
        layers = jax.tree.map(
            lambda w, v, s: w - step * v / (jnp.sqrt(s) + EPSILON), layers, mean, squares
        )
        return (layers, mean, squares, t + 1), None

    zeros = jax.tree.map(jnp.zeros_like, layers)
    return jax.lax.scan(update, (layers, zeros, zeros, 1.0), batches)[0][0]


class JaxNetwork:
    """A scan needs batches of one size, so each epoch leaves out the rows that fill no batch."""

    def __init__(self, X, y, hidden, batch_size, epochs, rate):
        random, n_used = np.random.default_rng(0), len(y) // batch_size * batch_size
        layers = [
            (np.float32(random.normal(0, (2 / n) ** 0.5, (n, m))), np.zeros(m, np.float32))
            for n, m in pairwise([X.shape[1], *hidden, y.max() + 1])
        ]
        order = np.concatenate([random.permutation(len(y))[:n_used] for _ in range(epochs)])
        fitted = train(layers, np.float32(X), y, order.reshape(-1, batch_size), rate)
        self.layers = jax.block_until_ready(fitted)

    def predict(self, X):
        return np.asarray(scores(self.layers, np.float32(X)).argmax(axis=1))
