"""Five whole jobs on public tables, as they are downloaded."""

import io
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import average_precision_score, recall_score
from sklearn.naive_bayes import MultinomialNB

from fitscope.presets.export.model_file import load_model

ADULT = (
    "age,workclass,fnlwgt,education,education-num,marital-status,occupation,relationship,race,"
    "sex,capital-gain,capital-loss,hours-per-week,native-country,income"
)


@pytest.fixture
def jobs(public_data):
    return public_data / "jobs"


def test_ames_gives_a_file_of_identifiers_and_prices(fitscope, result_of, jobs):
    flags = shlex.split(
        "--set data.id=Id --set data.target_transform=log --regularizer ridge "
        "--set 'data.derive.area=1stFlrSF + 2ndFlrSF + TotalBsmtSF' "
        "--grid regularizer.alpha=3,30 --folds 3 --save ames.fitscope"
    )
    study = result_of("study", "search", "--data", jobs / "ames_train.csv", *flags)
    assert min(row["validation.log_rmse"] for row in study["rows"]) < 0.17

    test = jobs / "ames_test.csv"
    written = fitscope("predict", "ames.fitscope", test, "--as", "SalePrice").stdout
    prices = pd.read_csv(io.StringIO(written), converters={"SalePrice": float})
    assert list(prices) == ["Id", "SalePrice"]
    assert prices["Id"].tolist() == pd.read_csv(test)["Id"].tolist()
    assert 150_000 < prices["SalePrice"].median() < 175_000
    with pytest.warns(UserWarning, match="never saw"):
        in_python = load_model("ames.fitscope").predict(pd.read_csv(test, keep_default_na=False))
    np.testing.assert_array_equal(in_python, prices["SalePrice"])


def test_adult_is_searched_by_average_precision_and_scored_on_its_test_file(result_of, jobs):
    test = jobs / "adult.test"
    flags = shlex.split(
        f"--set data.names={ADULT} --set data.exclude=fnlwgt --set model.class_weight=balanced "
        "--regularizer ridge --grid regularizer.alpha=1,1e5 --folds 2 "
        "--set study.metric=average_precision --save adult.fitscope"
    )
    flags += ["--data", jobs / "adult.data", "--set", f"data.test_file={test}"]
    study = result_of("study", "search", *flags)
    scored = result_of("score", "adult.fitscope", test)
    assert load_model("adult.fitscope").settings.regularizer["alpha"] == 1
    assert scored["rows"] == 16_281
    assert f"{scored['metrics']['average_precision']:.3g} on 16,281 test rows" in study["message"]

    is_rich = pd.read_csv(test, comment="|", header=None)[14].str.contains(">")
    predicted = result_of("predict", "adult.fitscope", test)
    precision = average_precision_score(is_rich, np.array(predicted["probabilities"])[:, 1])
    recall = recall_score(is_rich, np.array(predicted["predictions"]) == ">50K")
    assert scored["metrics"]["average_precision"] == pytest.approx(precision)
    assert scored["metrics"]["recall"] == pytest.approx(recall)
    assert precision > 0.75
    assert recall > 0.8  # it is 0.6 without the class weights


def test_housing_compares_models_and_ranks_its_columns(result_of, jobs):
    flags = shlex.split(
        "--target median_house_value --set data.exclude=total_bedrooms "
        "--set 'data.derive.rooms_each=total_rooms / households' "
        "--set 'data.derive.people_each=population / households'"
    )
    flags += ["--data", jobs / "housing.csv"]
    compared = result_of(
        "study", "search", *flags, "--grid", "model.name=linear,tree", "--folds", 2
    )
    assert all(row["validation.r2"] > 0.5 for row in compared["rows"])
    assert {row["model.name"] for row in compared["rows"]} == {"linear", "tree"}

    ranked = result_of("study", "importance", *flags, "--model", "tree")["rows"]
    importance = {row["column"]: row["importance"] for row in ranked}
    assert max(importance, key=importance.get) == "median_income"
    assert importance["people_each"] > importance["population"]
    assert "total_bedrooms" not in importance


def test_sms_spam_is_found_as_by_scikit_learn(fitscope, result_of, jobs, no_matplotlib, tmp_path):
    flags = ["--data", jobs / "sms.tsv", "--model", "naive-bayes"]
    flags += ["--set", "data.names=label,message", "--set", "data.text=message"]
    result = result_of(*flags, "--out", "out")
    assert result["metrics"]["validation"]["accuracy"] > 0.975
    assert {"claim", "prize"} <= set((tmp_path / "out/report.txt").read_text().split())

    lines = (jobs / "sms.tsv").read_text(encoding="utf-8").rstrip("\n").split("\n")
    labels, messages = np.array([line.split("\t", 1) for line in lines], object).T
    ours = pd.read_csv(tmp_path / "out/predictions.csv")
    train = ours["source_row"][ours["set"] == "train"] - 1
    words = [name.removeprefix("message:") for name in result["data"]["features"]]
    counts = CountVectorizer(vocabulary=words).transform(messages)
    theirs = MultinomialNB().fit(counts[train], labels[train]).predict_proba(counts)
    np.testing.assert_allclose(ours["p(spam)"], theirs[:, 1], atol=1e-9)
    model = load_model("out/model.fitscope")
    assert model.predict(["Claim your FREE prize", "see you at home"]).tolist() == ["spam", "ham"]


def test_default_has_the_standard_errors_of_statsmodels(result_of, jobs):
    import statsmodels.api as sm

    flags = ["--data", jobs / "Default.csv", "--target", "default", "--set", "data.validation=0"]
    found = result_of(*flags)["parameters"]
    table = pd.read_csv(jobs / "Default.csv")
    X = np.c_[np.ones(len(table)), table["student"] == "Yes", table[["balance", "income"]]]
    theirs = sm.Logit(table["default"] == "Yes", X).fit(disp=False)
    np.testing.assert_allclose(found["standard_errors"], theirs.bse, rtol=1e-6)
    np.testing.assert_allclose(found["p_values"], theirs.pvalues, rtol=1e-4)
    np.testing.assert_allclose(found["intervals"], theirs.conf_int(), rtol=1e-5)
    assert result_of(*flags, "--regularizer", "ridge")["parameters"].get("p_values") is None
