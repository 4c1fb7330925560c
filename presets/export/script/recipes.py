"""The built-in data sets as a few lines of NumPy or scikit-learn, which tests compare with ours."""

from fitscope.solvers.common.parameters import Section

_REGRESSION = {
    "line": ("X = 2 * random.rand({rows}, 1)", "4 + 3 * X[:, 0]"),
    "quadratic": ("X = 6 * random.rand({rows}, 1) - 3", "0.5 * X[:, 0] ** 2 + X[:, 0] + 2"),
    "noisy-line": ("X = 3 * random.rand({rows}, 1)", "1 + 0.5 * X[:, 0]"),
    "sine": ("X = 6 * random.rand({rows}, 1) - 3", "1.5 * np.sin(2 * X[:, 0])"),
    "correlated": (
        "factors = np.sqrt({correlation}) * random.randn({rows}, 2)\n"
        "X = np.sqrt(1 - {correlation}) * random.randn({rows}, {columns})\n"
        "X[:, :{useful}] += factors[:, :1]\n"
        "X[:, {useful}:] += factors[:, 1:]",
        "X[:, :{useful}].sum(axis=1)",
    ),
}
_POLAR = "radius * np.cos(angle), radius * np.sin(angle)"
_CLASSIFICATION = {
    "moons": (
        "angle, flip = np.pi * random.rand({rows}), 1 - 2 * y",
        "y + flip * np.cos(angle), y / 2 + flip * np.sin(angle)",
    ),
    "circles": ("radius, angle = 1 - y / 2, 2 * np.pi * random.rand({rows})", _POLAR),
    "xor": (
        "first, second = random.uniform(0.05, 1, (2, {rows}))\n"
        "sign = random.choice([-1, 1], {rows})",
        "sign * first, sign * (1 - 2 * y) * second",
    ),
    "spirals": (
        "radius = np.sqrt(random.uniform(0.01, 1, {rows}))\nangle = 3 * np.pi * radius + np.pi * y",
        _POLAR,
    ),
    "blobs": (
        "radius, angle = 2 / np.sin(np.pi / {classes}), 2 * np.pi / {classes} * y + np.pi / 4",
        _POLAR,
    ),
}
_SKLEARN_LOADERS = {
    "iris": ("load_iris", ""),
    "wine": ("load_wine", ""),
    "digits": ("load_digits", "\nX = X / 16"),
    "breast-cancer": ("load_breast_cancer", "\ny = 1 - y  # 1 is malignant"),
}


def recipe_for(section: Section, seed: int) -> tuple[tuple[str, ...], str] | None:
    """Return the imports and the code that define X and y, or None if there is no recipe."""
    name = section.get("name")
    lines = [f"random = np.random.RandomState({seed})"]
    if name in _REGRESSION:
        inputs, truth = _REGRESSION[name]
        lines += [inputs, f"y = {truth} + {{noise}} * random.randn({{rows}})"]
    elif name in _CLASSIFICATION:
        draws, points = _CLASSIFICATION[name]
        lines += ["y = np.arange({rows}) % {classes}", draws, f"X = np.column_stack([{points}])"]
        lines.append("X += {noise} * random.randn({rows}, 2)")
    elif name in _SKLEARN_LOADERS:
        loader, more = _SKLEARN_LOADERS[name]
        imports = (f"from sklearn.datasets import {loader}",)
        return imports, f"X, y = {loader}(return_X_y=True){more}"
    else:
        return None
    return (), "\n".join(lines).format_map({"classes": 2, **section})
