"""Typed records, and the pure functions on them. Nothing here reads or writes a file."""
