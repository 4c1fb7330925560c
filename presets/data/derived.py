"""`data.derive`: columns that are computed from others, in training and in every later table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.common.parameters import Parameter

from .expressions import Expression, columns_in, evaluate, parse_expression
from .names import clean_text, fold_case
from .table import ColumnValues, Table, TableColumn, as_numbers, column_from_values

DERIVE = Parameter(
    "derive", "table", {}, "New columns, each NAME = arithmetic on others.", advanced=True
)
MAX_DERIVED = 1000


@dataclass(frozen=True)
class Derivation:
    """Expressions in the order of their evaluation. One may use, or replace, an earlier column."""

    expressions: Mapping[str, Expression]

    def inputs(self, wanted: Collection[str]) -> list[str]:
        """Return the table's own columns that are needed to give the wanted ones."""
        needed = dict.fromkeys(wanted)
        for name, expression in reversed(list(self.expressions.items())):
            if name in needed:
                del needed[name]
                needed |= dict.fromkeys(columns_in(expression))
        return list(needed)

    def apply(self, columns: Mapping[str, Floats]) -> dict[str, Floats]:
        """Return these columns with every derived one whose inputs are among them."""
        result = dict(columns)
        for name, expression in self.expressions.items():
            if result.keys() >= set(columns_in(expression)):
                result[name] = evaluate(expression, result)
        return result


def parse_derivation(given: Mapping[str, Any], columns: Sequence[str]) -> Derivation:
    """Parse `data.derive` for a table that has these columns."""
    if len(given) > MAX_DERIVED:
        raise InputError(f"data.derive has over {MAX_DERIVED:,} columns. Derive fewer.")
    names, expressions = list(columns), dict[str, Expression]()
    spellings = {fold_case(name): name for name in names}
    for key, text in given.items():
        name = key if key in names else spellings.get(fold_case(key), clean_text(key))
        if isinstance(text, Mapping) or "." in key or not name:
            raise InputError(
                f"data.derive cannot have the name {key!r:.60}: a name must not be empty or hold "
                "a dot. Choose another."
            )
        if name in expressions:
            raise InputError(f"data.derive has {name} twice. Rename one of them.")
        try:
            expression = parse_expression(str(text), names)
            if not columns_in(expression):
                raise InputError("It uses no column, so it is the same in every row. Name one.")
        except InputError as error:
            raise InputError(f"data.derive: cannot read {name} = {text!r:.80}. {error}") from None
        expressions[name] = expression
        if name not in names:
            names.append(name)
            spellings[fold_case(name)] = name
    return Derivation(expressions)


def with_derived(table: Table, derivation: Derivation) -> Table:
    """Add the derived columns at the table's end, or in place of those of the same name."""
    columns = {column.name: column for column in table.columns}
    for name, expression in derivation.expressions.items():
        inputs = {each: _numbers(table, columns[each], name) for each in columns_in(expression)}
        cells = evaluate(expression, inputs)
        if np.isnan(cells).all():
            raise InputError(
                f"data.derive: {name} has no finite value in any row. Look for a division by 0, "
                "or the logarithm or root of a negative number."
            )
        column = column_from_values(name, ColumnValues(cells), "derived")
        undefined = np.isnan(cells) & ~np.isnan(list(inputs.values())).any(axis=0)
        if undefined.any():
            warning = (
                f"{name} has no finite value in {count(int(undefined.sum()), 'row')}, first in "
                f"{table.locate(int(undefined.argmax())).lower()}, so it is missing there."
            )
            column = replace(column, warning=warning)
        columns[name] = column
    return replace(table, columns=tuple(columns.values()))


def _numbers(table: Table, column: TableColumn, derived_name: str) -> Floats:
    values = column.read()
    numbers = as_numbers(values)
    if (is_word := np.isnan(numbers) & ~np.isnan(values.cells)).any():
        row = int(is_word.argmax())
        raise InputError(
            f"data.derive: {derived_name} needs numbers, and {column.name} holds "
            f"{values.categories[int(values.cells[row])]!r:.40} in {table.locate(row).lower()}. "
            "Use another column, or list the word in data.missing."
        )
    return numbers
