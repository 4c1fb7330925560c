"""`data.text`: a column of text as counts of its most frequent words, a bag of words."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count as integers
from weakref import WeakKeyDictionary

import numpy as np

from fitscope.solvers.common.data import Column, Data, Floats, Ints
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.common.parameters import Parameter

from .column_roles import cell_texts
from .table import TableColumn

DEFAULT_WORDS, MAX_WORDS = 1000, 20_000
DEFAULT_CELLS, MAX_CELLS = 25_000_000, 100_000_000

TEXT = Parameter("text", "texts", (), "Columns of text to read as word counts.", advanced=True)
WORDS = Parameter(
    "words",
    "int",
    "auto",
    f"How many of a text column's most frequent words to count; auto is up to {DEFAULT_WORDS:,}.",
    low=1,
    high=MAX_WORDS,
    words=("auto",),
    usual=(10, 5000),
    log=True,
    advanced=True,
)

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese, where each character counts
_MARKS = "\u0900-\u0963\u0966-\u0e7f"  # Indic and Thai vowel signs, which \w leaves out
_WORD = rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[{_MARKS}]){{2,}}"


@dataclass(frozen=True, eq=False)
class Tokens:
    """A column's texts as a sparse matrix of counts, rows by `words`."""

    words: list[str]
    rows: Ints
    codes: Ints
    counts: Ints

    def ranked_words(self, row_weights: Floats) -> list[str]:
        """Return the words by how many rows hold them. A row of weight 0 does not count."""
        frequency = np.bincount(self.codes, row_weights[self.rows], len(self.words))
        ranked = np.argsort(-frequency, kind="stable")[: np.count_nonzero(frequency)]
        return [self.words[code] for code in ranked.tolist()]

    def count_into(self, X: Floats, positions: dict[str, int]) -> None:
        """Write the count of each of these words to its column of X, which holds zeros."""
        columns = np.array([positions.get(word, -1) for word in self.words], np.int64)[self.codes]
        known = columns >= 0
        X[self.rows[known], columns[known]] = self.counts[known]

    def take(self, kept: Ints) -> "Tokens":
        """Return the tokens of these rows, which are in ascending order."""
        is_kept = np.isin(self.rows, kept)
        rows = np.searchsorted(kept, self.rows[is_kept])
        return Tokens(self.words, rows, self.codes[is_kept], self.counts[is_kept])


def tokenise(texts: Iterable[str]) -> Tokens:
    """Split texts into lower-case words of two or more letters or digits, as scikit-learn does."""
    code_of: defaultdict[str, int] = defaultdict(integers().__next__)
    codes, lengths = array("q"), array("q")
    find_words = re.compile(_WORD).findall  # not on import, which that would slow
    for text in texts:
        found = find_words(unicodedata.normalize("NFC", text).lower())
        codes.extend(map(code_of.__getitem__, found))
        lengths.append(len(found))
    # Words are numbered alphabetically, so that the order of the rows breaks no tie.
    words = sorted(code_of)
    rank = np.argsort([code_of[word] for word in words])
    rows = np.repeat(np.arange(len(lengths)), lengths)
    n_words = max(len(words), 1)
    cells, counts = np.unique(rows * n_words + rank[np.asarray(codes)], return_counts=True)
    return Tokens(words, cells // n_words, cells % n_words, counts)


_tokenised: WeakKeyDictionary[TableColumn, Tokens] = WeakKeyDictionary()


def tokens_of(column: TableColumn) -> Tokens:
    """Tokenise a column once, since every change of a setting asks for it again."""
    if column not in _tokenised:
        _tokenised[column] = tokenise(cell_texts(column))
    return _tokenised[column]


def count_words(
    data: Data, text: Sequence[TableColumn], rows: Ints, train: Ints, n_words: int | str
) -> tuple[Data, list[str]]:
    """Append the word counts to the features, and describe them.

    `rows` are the table's rows that `data` holds. The vocabulary comes from its `train` rows alone.
    """
    if isinstance(n_words, str):  # counts are dense, so a long table gets fewer words
        n_words = max(min(DEFAULT_WORDS, DEFAULT_CELLS // (len(data) * len(text))), 10)
    row_weights = np.zeros(len(data))
    row_weights[train] = 1.0 if data.sample_weight is None else data.sample_weight[train]
    tokens = {column.name: tokens_of(column).take(rows) for column in text}
    columns, notes = list(data.columns), []
    for name, found in tokens.items():
        ranked = found.ranked_words(row_weights)
        columns += count_columns(name, ranked[:n_words])
        kept = f"the {n_words:,} most frequent of " if len(ranked) > n_words else ""
        notes.append(
            f"{name} is read as counts of {kept}its {count(len(ranked), 'word')} in the training "
            f"rows{'; data.words changes that' * bool(kept)}."
        )
    X = with_word_counts(data.X, columns, tokens)
    return replace(data, X=X, columns=tuple(columns)), notes


def count_columns(name: str, vocabulary: Sequence[str]) -> list[Column]:
    """Make the features that count these words of a column of text."""
    if not vocabulary:
        raise InputError(
            f"{name} has no word of two or more letters in the training rows. "
            "Take it out of data.text."
        )
    return [Column(f"{name}:{word}", unit="words") for word in vocabulary]


def with_word_counts(X: Floats, columns: Sequence[Column], tokens: Mapping[str, Tokens]) -> Floats:
    """Widen X to these columns, the last of which are word counts."""
    if not (n_words := len(columns) - X.shape[1]):
        return X
    if len(X) * n_words > MAX_CELLS:
        raise InputError(
            f"{n_words:,} words in {len(X):,} rows are over the limit of {MAX_CELLS:,} counts. "
            "Lower data.words, or use fewer rows at a time."
        )
    wide = np.zeros((len(X), len(columns)))
    wide[:, : X.shape[1]] = X
    for name, positions in word_positions(columns).items():
        tokens[name].count_into(wide, positions)
    return wide


def word_positions(columns: Sequence[Column]) -> dict[str, dict[str, int]]:
    """For each column of text, the position of each of its words among these features."""
    positions: dict[str, dict[str, int]] = {}
    for index, column in enumerate(columns):
        if counted := column.counted_word:
            positions.setdefault(counted[0], {})[counted[1]] = index
    return positions
