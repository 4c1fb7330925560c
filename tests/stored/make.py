"""Write the models of the current format. A new format gets a new folder; old ones never change.

python tests/stored/make.py FOLDER, where FOLDER holds table.csv. If it holds preset.toml too, that
preset's result is also written. The script writes years.csv and frame.csv itself.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from fitscope.presets.data.new_rows import Schema
from fitscope.presets.experiment import Experiment
from fitscope.presets.export.model_file import save_fit, save_model
from fitscope.presets.export.writing import write_atomically
from fitscope.presets.files import load_preset
from fitscope.presets.preparation import prepare
from fitscope.presets.result import Result, json_text
from fitscope.solvers import fit

MODELS = {
    "linear": {"data.target": "height", "features.degree": 2},
    "linear-no-intercept": {
        "data.target": "height",
        "model.name": "linear",
        "model.intercept": False,
    },
    "logistic": {"regularizer.name": "ridge"},
    "linear-svm": {"data.positive": "good"},
    "wave": {"data.target": "height", "data.features": ["length"]},
    "svm": {},
    "naive-bayes": {},
    "knn": {"model.k": 3},
    "tree": {},
    "forest": {"model.members": 3},
    "bagging": {"model.members": 2, "model.base": "knn"},
    "adaboost": {"model.members": 3},
    "gradient-boosting": {"data.target": "height", "model.members": 3},
    "voting": {},
    "mlp": {"model.hidden": [4, 3]},
    "mlp-inputs": {
        "data.target": "height",
        "model.name": "mlp",
        "model.hidden": [3],
        "model.activation": "tanh",
        "model.inputs": ["length", "length^2", "sin(3*length)"],
    },
    "linear-derived-log": {
        "data.target": "height",
        "data.target_transform": "log",
        "data.derive": {"ratio": "sqrt(length) / (1 + length^2)"},
        "data.features": ["length", "soil", "ratio"],
        "model.name": "linear",
    },
    "naive-bayes-words": {"data.text": ["soil"], "model.name": "naive-bayes"},
}
YEARS = {
    "model.name": "linear",
    "features.degree": 7,
    "features.scale": "none",
    "data.features": ["year"],
    "data.target": "level",
    "data.validation": 0,
}


def make_models(folder):
    stored = []
    for name, keys in MODELS.items():
        values = {"data.features": ["length", "soil", "water", "light"], "model.name": name} | keys
        stored.append(from_file(folder, name, "table.csv", values))

    year = np.arange(1980, 2021)
    years = pd.DataFrame({"year": year, "level": (2 + np.sin((year - 1980) / 6)).round(4)})
    years.to_csv(folder / "years.csv", index=False)
    stored.append(from_file(folder, "linear-years", "years.csv", YEARS))
    stalled = YEARS | {"optimizer.name": "adam"}
    stored.append(from_file(folder, "linear-stalled", "years.csv", stalled))
    stored.append(from_frame(folder))
    lines = "".join(json_text(each) + "\n" for each in stored)
    write_atomically(folder / "predictions.jsonl", lines, force=True)


def from_file(folder, name, table, values):
    prepared = prepare(Experiment().with_values({"data.file": str(folder / table)} | values))
    model = prepared.start().finish()
    save_model(model, prepared, folder / f"{name}.fitscope", force=True)
    schema = Schema(model.preprocessor.columns, prepared.source.reading)
    rows = schema.read(str(folder / table), lambda warning: None).X
    prediction = model.predict_encoded(rows)
    return record(name, table, prediction.values, prediction.probabilities)


def from_frame(folder):
    row = np.arange(12)
    frame = pd.DataFrame(
        {
            "sent": pd.date_range("2024-03-25", periods=12, freq="31h", tz="Europe/Paris"),
            "wait": pd.to_timedelta(row**2 % 7 * 5, "h"),
            "paid": row % 2 > 0,
            "age": pd.cut(row * 5 % 12, [0, 4, 8, 12]),
        }
    )
    frame.to_csv(folder / "frame.csv", index=False)
    labels = np.where(row % 5 < 2, 3, 10)
    model = fit(frame, labels, task="classification", regularizer="ridge", features="standard")
    save_fit(model, folder / "logistic-frame.fitscope", force=True)
    codes = np.searchsorted(model.classes, model.predict(frame))
    return record("logistic-frame", "frame.csv", codes, model.predict_proba(frame))


def record(name, table, values, probabilities):
    return {"model": name, "table": table, "values": values, "probabilities": probabilities}


def make_result(folder):
    prepared = prepare(load_preset(str(folder / "preset.toml")))
    run = prepared.start()
    run.advance()
    result = Result(prepared, run).as_json()
    result["experiment"]["data"]["file"] = "table.csv"
    write_atomically(folder / "result.json", json_text(result, indented=True) + "\n", force=True)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    make_models(folder)
    if (folder / "preset.toml").exists():
        make_result(folder)
