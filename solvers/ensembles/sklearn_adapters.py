"""Classes that an exported script defines where scikit-learn's ensembles accept less than ours."""

from dataclasses import replace

from ..core.specs import SklearnEquivalent

_DUMMY = "from sklearn.dummy import DummyClassifier"
_BASE = "from sklearn.base import BaseEstimator, ClassifierMixin, clone"

_CLASSES = {
    "Member": """\
class Member(ClassifierMixin, BaseEstimator):
    # A classifier that also accepts a sample of one class, which it then always predicts.
    def __init__(self, estimator):
        self.estimator = estimator

    def fit(self, X, y, **weights):
        self.classes_ = np.unique(y)
        estimator = clone(self.estimator) if len(self.classes_) > 1 else DummyClassifier()
        self.fitted_ = estimator.fit(X, y, **weights)
        return self

    def predict(self, X):
        return self.fitted_.predict(X)""",
    "HardVoter": """\
class HardVoter(Member):
    # Gives all of the probability to the class that it predicts.
    def predict_proba(self, X):
        return (self.predict(X)[:, None] == self.classes_).astype(float)""",
    "SoftVoter": """\
class SoftVoter(HardVoter):
    # Gives its own probabilities, if it has any.
    def predict_proba(self, X):
        return getattr(self.fitted_, "predict_proba", super().predict_proba)(X)""",
    "Resampled": """\
class Resampled(Member):
    # Trains on rows that are drawn by AdaBoost's weights.
    def __init__(self, estimator, random_state=None):
        self.estimator, self.random_state = estimator, random_state

    def fit(self, X, y, sample_weight):
        random = np.random.RandomState(self.random_state)
        rows = random.choice(len(y), len(y), p=sample_weight / sample_weight.sum())
        super().fit(X[rows], y[rows])
        self.classes_ = np.unique(y)
        return self""",
    "Reweighted": """\
class Reweighted(Member):
    # AdaBoost's weights add up to 1. This scales them to the total that a penalty expects.
    def __init__(self, estimator, total):
        self.estimator, self.total = estimator, total

    def fit(self, X, y, sample_weight):
        return super().fit(X, y, sample_weight=sample_weight * self.total)""",
    "AdaBoostOrPrior": """\
class AdaBoostOrPrior(AdaBoostClassifier):
    # Predicts the most frequent class if even the first learner does not beat chance.
    def fit(self, X, y, sample_weight=None):
        try:
            return super().fit(X, y, sample_weight)
        except ValueError as error:
            if "worse than random" not in str(error):
                raise
        self.estimators_ = [DummyClassifier().fit(X, y, sample_weight)]
        self.estimator_weights_[0] = 1
        return self""",
}
_PARENTS = {"Member": (), "SoftVoter": ("Member", "HardVoter")}


def wrapped(member: SklearnEquivalent, adapter: str, *arguments: str) -> SklearnEquivalent:
    """The member inside `Member`, or inside one of its subclasses."""
    names = (*_PARENTS.get(adapter, ("Member",)), adapter)
    return replace(
        member,
        imports=(*member.imports, _BASE, _DUMMY),
        call=f"{adapter}({', '.join([member.call, *arguments])})",
        definitions=(*member.definitions, *(_CLASSES[name] for name in names)),
    )


def falling_back_to_prior(adaboost: SklearnEquivalent) -> SklearnEquivalent:
    """An `AdaBoostClassifier` that does not raise when no learner beats chance."""
    return replace(
        adaboost,
        imports=(*adaboost.imports, _DUMMY),
        call="AdaBoostOrPrior" + adaboost.call.removeprefix("AdaBoostClassifier"),
        definitions=(*adaboost.definitions, _CLASSES["AdaBoostOrPrior"]),
    )
