"""Spaces MathML as TeX would. Left alone, a browser runs "y log p" together and pads brackets."""

from bs4 import BeautifulSoup, Tag

OPENING, CLOSING, BARS = set("([{"), set(")]}"), set("|‖/")
MISTAKEN_TAGS = {"±": "mo", "…": "mi", "∞": "mi"}
PRIMES = set("′″‴")
THIN_SPACE = "0.167em"


def well_spaced(mathml: str) -> str:
    formula = BeautifulSoup(mathml, "html.parser")
    for symbol in formula.find_all(["mi", "mo"]):
        symbol.name = MISTAKEN_TAGS.get(symbol.text, symbol.name)
    for operator in formula.find_all("mo"):
        _space_operator(operator)
    for power in formula.find_all("msup"):
        if power.contents and power.contents[-1].text in PRIMES:  # the font has them raised already
            power.name = "mrow"
    # Chromium shrinks a big bracket that carries a power, unless it has company.
    for bracket in formula.select(":is(msup, msub, msubsup) > mo[minsize]"):
        bracket.wrap(formula.new_tag("mrow")).insert(0, formula.new_tag("mi"))
    for name in formula.select("mrow > mi"):
        if len(name.text) > 1 and name.text.isalpha():
            before, after = name.find_previous_sibling(), name.find_next_sibling()
            if before and not _awaits_an_operand(before):
                name.insert_before(formula.new_tag("mspace", width=THIN_SPACE))
            if after and after.name != "mo":
                name.insert_after(formula.new_tag("mspace", width=THIN_SPACE))
    return str(formula)


def _awaits_an_operand(element: Tag) -> bool:
    return element.name == "mo" and element.text not in CLOSING | BARS


def _space_operator(operator: Tag) -> None:
    sign, before = operator.text, operator.find_previous_sibling()
    is_a_sign = sign in ("−", "+") and before and _awaits_an_operand(before)
    if sign in OPENING | CLOSING | BARS or is_a_sign:
        operator["lspace"] = operator["rspace"] = "0"
    if sign in BARS | {"^"} and not operator.get("minsize"):
        operator.attrs.setdefault("stretchy", "false")
    if sign == "^":
        operator.string = "\u02c6"  # the accent, which is smaller than the caret
