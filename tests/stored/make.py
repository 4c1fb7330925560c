"""Write the models of the current format. A new format gets a new folder; old ones never change.

python tests/stored/make.py FOLDER, where FOLDER holds table.csv. If it holds preset.toml too, that
preset's result is also written.
"""

import sys
from pathlib import Path

from fitscope.presets.data.loading import read_new_rows
from fitscope.presets.experiment import Experiment
from fitscope.presets.export.model_file import save_run
from fitscope.presets.export.writing import write_atomically
from fitscope.presets.files import load_preset
from fitscope.presets.preparation import prepare
from fitscope.presets.result import Result, json_text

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
}


def make_models(folder):
    table = str(folder / "table.csv")
    data = {"data.file": table, "data.features": ["length", "soil", "water", "light"]}
    predictions = []
    for name, keys in MODELS.items():
        values = data | {"model.name": name} | keys
        prepared = prepare(Experiment().with_values(values))
        model = prepared.start().finish()
        save_run(model, prepared, folder / f"{name}.fitscope", force=True)
        prediction = model.predict_encoded(read_new_rows(table, model.preprocessor.columns))
        figures = {"values": prediction.values, "probabilities": prediction.probabilities}
        predictions.append(json_text({"model": name, **figures}) + "\n")
    write_atomically(folder / "predictions.jsonl", "".join(predictions), force=True)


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
