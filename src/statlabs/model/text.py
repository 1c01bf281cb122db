"""Students' text, made safe to show."""

import re

# Colour codes and other controls would be interpreted by terminals and by nbconvert.
CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: str) -> str:
    return CONTROLS.sub("", text)


def counted(number: float, thing: str) -> str:
    return f"{number:g} {thing}" if number == 1 else f"{number:g} {thing}s"
