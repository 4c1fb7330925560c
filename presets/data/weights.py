"""Sample weights from a column of a table."""

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import number
from fitscope.solvers.preprocessing.input_arrays import check_weights

from .table import Table, TableColumn, as_numbers


def read_weights(table: Table, column: TableColumn, used: NDArray[np.bool_]) -> Floats:
    """Return each row's weight. Only the rows that are `used` must have a valid one."""
    try:
        values = column.read()
    except InputError as error:
        raise InputError(f"data.weights needs a number in every row. {error}") from None
    weights = as_numbers(values)
    invalid = used & (column.is_date | ~(weights >= 0))
    if not invalid.any():
        check_weights(weights[used], f"data.weights ({column.name})")
        return weights

    row = int(invalid.argmax())
    if np.isnan(values.cells[row]):
        problem = "the weight is missing. Give the row a number, or 0 to leave it out."
    elif column.is_date:
        problem = "a date is not a weight. Set data.weights to a column of numbers."
    elif np.isnan(weights[row]):
        problem = (
            f"the weight {values.categories[int(values.cells[row])]!r:.60} is not a number. "
            "Fix it, or set data.weights to a column of numbers."
        )
    else:
        problem = f"the weight {number(weights[row])} is negative. Use 0 to leave a row out."
    raise InputError(f"{table.locate(row)}, column {column.name}: {problem}")
