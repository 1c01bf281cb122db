"""A question's given values as JSON, so that no library upgrade can change them."""

import json
import re
from typing import Any

import numpy as np


def _encode_column(column: Any) -> dict[str, object]:
    if column.dtype == "category":
        return {
            "values": _plain(column.tolist()),
            "categories": _plain(column.dtype.categories.tolist()),
            "ordered": bool(column.dtype.ordered),
        }
    if column.dtype.kind in "Mm":  # dates and durations, which every library reads back from text
        return {
            "values": np.asarray(column.astype(str)).astype(str).tolist(),
            "dtype": str(column.dtype),
        }
    is_numeric = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
    values = column.tolist() if is_numeric else _plain(column.tolist())
    return {"values": values, "dtype": str(column.dtype)}


def _plain(values: Any) -> Any:
    """The values, if JSON can hold them."""
    try:
        json.dumps(values)
    except TypeError as error:
        raise TypeError(
            f"{error}; give that column or index as numbers, text or datetime64"
        ) from None
    return values


def _decode_column(stored: Any) -> Any:
    import pandas as pd

    if "categories" in stored:
        return pd.Categorical(stored["values"], stored["categories"], stored["ordered"])
    if stored["dtype"] == "str" and pd.Series([""]).dtype == object:  # text, before pandas 3
        return np.array(stored["values"], dtype=object)
    if re.fullmatch(r"u?int\d+|float\d+|bool|object", stored["dtype"]):
        return np.array(stored["values"], dtype=stored["dtype"])
    return pd.array(stored["values"], dtype=stored["dtype"])


def _encode_index(index: Any) -> object:
    return _encode_column(index) if index.dtype.kind in "Mm" else _plain(index.tolist())


def _decode_index(stored: Any) -> Any:
    return _decode_column(stored) if isinstance(stored, dict) else stored


def encode(value: Any) -> Any:
    import pandas as pd

    if isinstance(value, np.generic):
        return encode(value.item())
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
        labels = {"index": _encode_index(value.index), "name": value.name}
        return {"type": "series", **labels, **_encode_column(value)}
    if isinstance(value, pd.DataFrame):
        columns = [[name, _encode_column(column)] for name, column in value.items()]
        return {"type": "frame", "index": _encode_index(value.index), "columns": columns}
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
            return pd.Series(
                _decode_column(stored), _decode_index(stored["index"]), name=stored["name"]
            )
        case _:
            columns = {name: _decode_column(column) for name, column in stored["columns"]}
            return pd.DataFrame(columns, index=_decode_index(stored["index"]))
