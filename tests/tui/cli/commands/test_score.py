import csv
import io

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression

random = np.random.default_rng(0)
X = random.uniform(1, 5, (40, 2)).round(2)
Y = np.exp(X[:, 0] / X[:, 1] + random.normal(0, 0.1, 40)).round(3)
TRAIN = ["--data", "homes.csv", "--set", "data.id=ref", "--set", "data.exclude=b"]
TRAIN += ["--set", "data.derive.ratio=a / b", "--set", "data.target_transform=log"]


@pytest.fixture(autouse=True)
def homes(tmp_path):
    rows = [f"{r:03},{a},{b},=t{r},{y}" for r, ((a, b), y) in enumerate(zip(X, Y, strict=True))]
    rows.insert(2, "gap,1,1,t,")
    (tmp_path / "homes.csv").write_text("\n".join(["ref,a,b,tag,price", *rows]))
    (tmp_path / "new.csv").write_text("tag,B,A,ref\n=x,2,3,007\nt,1,4,90000000000000000001\n")


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_log_target_agrees_with_scikit_learn_through_predict_and_score(fitscope, result_of):
    result = result_of(*TRAIN, "--set", "data.validation=0", "--save", "m")
    terms = np.c_[X[:, 0], X[:, 0] / X[:, 1]]
    theirs = TransformedTargetRegressor(LinearRegression(), func=np.log, inverse_func=np.exp)
    theirs.fit(terms, Y)
    assert result["parameters"]["coefficients"] == pytest.approx(theirs.regressor_.coef_)
    assert result["metrics"]["train"]["r2"] == pytest.approx(theirs.score(terms, Y))

    rows = records(fitscope("predict", "m", "new.csv", "--keep", "tag", "--as", "price").stdout)
    assert [(r["ref"], r["tag"]) for r in rows] == [("007", "'=x"), ("90000000000000000001", "t")]
    assert [float(r["price"]) for r in rows] == pytest.approx(theirs.predict([[3, 1.5], [4, 4]]))
    assert result_of("predict", "m", "new.csv")["kept"] == {"ref": [r["ref"] for r in rows]}

    scored = result_of("score", "m", "homes.csv")
    assert (scored["rows"], scored["metrics"]) == (40, result["metrics"]["train"])
    assert "log RMSE" in fitscope("score", "m", "homes.csv").stdout


def test_predictions_join_their_source_by_identifier_and_by_row(fitscope, tmp_path, no_matplotlib):
    fitscope(*TRAIN, "--out", "out")
    source = records((tmp_path / "homes.csv").read_text())
    rows = records((tmp_path / "out/predictions.csv").read_text())
    assert len(rows) == 40
    for row in rows:
        origin = source[int(row["source_row"]) - 1]
        assert (origin["ref"], float(origin["price"])) == (row["ref"], float(row["actual"]))


def test_a_classifier_scores_a_file_as_the_test_set_does(fitscope, result_of, pets):
    result = result_of("--data", pets, "--set", f"data.test_file={pets}", "--save", "m")
    scored = result_of("score", "m", pets)
    assert scored["metrics"] == result["metrics"]["test"]
    assert scored["per_class"] == result["per_class"]["test"]
    assert "Confusion matrix" in fitscope("score", "m", pets).stdout


def test_a_table_without_the_identifier_is_still_predicted(fitscope):
    fitscope(*TRAIN, "--save", "m")
    done = fitscope("predict", "m", "-", stdin="a,b\n1,2\n")
    assert done.stdout.startswith("prediction\n")
    assert "has no ref" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["score", "m", "new.csv"], "no column price to score against"),
        (["predict", "m", "new.csv", "--keep", "colour"], "no column colour to keep"),
        (["predict", "m", "new.csv", "--keep", "tag,A"], "Repeat --keep"),
        (["predict", "m", "new.csv", "--as", "ref"], "both a kept column and a prediction"),
        ([*TRAIN, "--set", "data.derive.price=price - 2", "--json"], "has no logarithm"),
        (["--data", "iris", "--set", "data.target_transform=log", "--json"], "taken as classes"),
        ([*TRAIN, "--target", "b", "--json"], "Take it out of data.exclude"),
        ([*TRAIN, "--target", "ref", "--json"], "both the target and an identifier"),
        ([*TRAIN, "--set", "data.exclude=c", "--json"], "data.exclude: Unknown column 'c'"),
    ],
)
def test_a_mistake_gets_one_message(fitscope, arguments, message):
    fitscope(*TRAIN, "--save", "m")
    assert message in " ".join(fitscope(*arguments, status=2).output.split())


def test_scoring_another_column_says_that_the_formula_of_the_target_is_not_applied(fitscope):
    fitscope(*TRAIN, "--set", "data.derive.price=price + 1", "--save", "m")
    assert "without that formula" in fitscope("score", "m", "homes.csv", "--target", "a").stderr
    assert "formula" not in fitscope("score", "m", "homes.csv").stderr
