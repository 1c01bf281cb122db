"""Builds, grades and returns the labs of the statlabs course."""

import sys

# jsonschema, deep in nbformat's imports, would spend a second on this optional grammar.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
