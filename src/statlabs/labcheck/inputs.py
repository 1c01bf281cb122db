"""A question's given values as JSON, so that no library upgrade can change them."""

from typing import Any

import numpy as np


def _encode_column(column: Any) -> dict[str, object]:
    if column.dtype == "category":
        return {
            "values": column.tolist(),
            "categories": column.dtype.categories.tolist(),
            "ordered": bool(column.dtype.ordered),
        }
    return {"values": column.tolist(), "dtype": str(column.dtype)}


def _decode_column(stored: dict[str, Any]) -> Any:
    import pandas as pd

    if "categories" in stored:
        return pd.Categorical(stored["values"], stored["categories"], stored["ordered"])
    if stored["dtype"] == "str":
        return pd.array(stored["values"], dtype="str")
    return np.array(stored["values"], dtype=stored["dtype"])


def encode(value: Any) -> Any:
    import pandas as pd

    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [encode(item) for item in value]
    if isinstance(value, tuple):
        return {"type": "tuple", "items": encode(list(value))}
    if isinstance(value, dict):
        return {"type": "dict", "items": [encode(list(pair)) for pair in value.items()]}
    if isinstance(value, np.ndarray):
        return {"type": "array", **_encode_column(value)}
    if isinstance(value, pd.Series):
        labels = {"index": value.index.tolist(), "name": value.name}
        return {"type": "series", **labels, **_encode_column(value)}
    if isinstance(value, pd.DataFrame):
        columns = [[name, _encode_column(column)] for name, column in value.items()]
        return {"type": "frame", "index": value.index.tolist(), "columns": columns}
    raise TypeError(
        f"a {type(value).__name__} cannot be stored; use numbers, text, lists, tuples, "
        "dicts, arrays, Series or DataFrames"
    )


def decode(stored: Any) -> Any:
    import pandas as pd

    if isinstance(stored, list):
        return [decode(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    match stored["type"]:
        case "tuple":
            return tuple(decode(stored["items"]))
        case "dict":
            return dict(decode(stored["items"]))
        case "array":
            return np.array(stored["values"], dtype=stored["dtype"])
        case "series":
            return pd.Series(_decode_column(stored), stored["index"], name=stored["name"])
        case _:
            columns = {name: _decode_column(column) for name, column in stored["columns"]}
            return pd.DataFrame(columns, index=stored["index"])
