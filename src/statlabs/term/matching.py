"""Tells which rows of a roster are which of the students whom the course already knows."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..model.people import EVERYDAY_KINDS, Id, IdKind, Student, name_words, same_name
from ..model.text import folded, tidy

# Nobody has two of these, so two different ones are a sign of two people.
LASTING_KINDS = (IdKind.CANVAS, IdKind.NUMBER, IdKind.LOGIN)


@dataclass
class Match:
    """For one row. A student has several records if they first came under unrelated ids."""

    records: list[Student] = field(default_factory=list)
    doubts: list[Student] = field(default_factory=list)  # only if it has no record for sure


@dataclass(frozen=True)
class _Link:
    """An id that a row and a record share."""

    row: int
    record: Student
    value: str
    kind: IdKind  # plain, unless both say the same
    respelt: bool  # in another letter case
    is_sure: bool

    @property
    def weakness(self) -> tuple[int, bool]:
        return self.kind.rank, self.respelt


def _names_disagree(one: Student, other: Student) -> bool:
    ours, theirs = name_words(one.name), name_words(other.name)
    return not (ours <= theirs or theirs <= ours or same_name(one.name, other.name))


def _ids_disagree(one: Student, other: Student, shared: IdKind) -> bool:
    for kind in LASTING_KINDS:
        ours, theirs = ({*map(folded, student.values(kind))} for student in (one, other))
        if kind.rank < shared.rank and ours and theirs and not ours & theirs:
            return True
    return False


def _is_only_an_address(person: Student, record: Student, shared: IdKind) -> bool:
    """Plain rosters repeat a placeholder, or a parent's address, beside different ids."""
    ours, theirs = person.values(IdKind.PLAIN), record.values(IdKind.PLAIN, IdKind.NUMBER)
    has_another = {*map(folded, ours)}.isdisjoint(map(folded, record.everyday_ids))
    return shared is IdKind.EMAIL and bool(ours and theirs) and has_another


def _link(row: int, person: Student, theirs: Id, record: Student, own: Id) -> _Link | None:
    kinds = {own.kind, theirs.kind}
    is_loose = IdKind.PLAIN in kinds and kinds <= set(EVERYDAY_KINDS)
    if own.lab != theirs.lab or not (is_loose or len(kinds) == 1):
        return None
    kind, respelt = IdKind.PLAIN if is_loose else own.kind, tidy(own.value) != tidy(theirs.value)
    if _ids_disagree(person, record, kind) or _is_only_an_address(person, record, kind):
        if is_loose or respelt:
            return None
        is_sure = same_name(person.name, record.name)  # a corrected number, or a shared address
    else:
        needs_the_name = respelt or (is_loose and IdKind.LOGIN in kinds)
        is_sure = not (needs_the_name and _names_disagree(person, record))
    return _Link(row, record, folded(own.value), kind, respelt, is_sure)


def _links(people: list[Student], known: list[Student]) -> Iterator[_Link | None]:
    index: dict[str, list[tuple[int, Id]]] = defaultdict(list)
    for row, person in enumerate(people):
        for theirs in person.ids:
            index[folded(theirs.value)].append((row, theirs))
    for record in known:
        for own in record.ids:
            for row, theirs in index.get(folded(own.value), []):
                yield _link(row, people[row], theirs, record, own)
        # Our own exports may come back as rosters, with an id that we had to make up.
        for made_up in set(record.everyday_ids) - set(record.values(*EVERYDAY_KINDS)):
            for row, theirs in index.get(folded(made_up), []):
                if theirs.kind is IdKind.PLAIN:
                    yield _link(row, people[row], theirs, record, Id(IdKind.PLAIN, made_up))


def _best(links: list[_Link], *preferences: Callable[[_Link], object]) -> list[_Link]:
    """The strongest, one for each row and record. Each preference in turn breaks a tie."""
    strongest = min(link.weakness for link in links)
    best = list({(k.row, k.record.id): k for k in links if k.weakness == strongest}.values())
    for prefer in preferences:
        best = list(filter(prefer, best)) or best
    return best


def match(people: list[Student], known: list[Student]) -> list[Match]:
    links = list(filter(None, _links(people, known)))
    by_record: dict[str, list[_Link]] = defaultdict(list)
    shared: dict[tuple[int, str], set[str]] = defaultdict(set)
    for link in links:
        if link.is_sure:
            by_record[link.record.id].append(link)
            shared[link.row, link.record.id].add(link.value)

    def shares_more(link: _Link) -> bool:
        return len(shared[link.row, link.record.id]) > 1

    def has_the_name(link: _Link) -> bool:
        return same_name(people[link.row].name, link.record.name)

    claims = [_best(own, shares_more, has_the_name) for own in by_record.values()]
    taken = {claim[0].row for claim in claims if len(claim) == 1}
    by_row: dict[int, list[_Link]] = defaultdict(list)
    for claim in claims:
        first, *others = _best(claim, lambda link: link.row not in taken)
        if not others:
            by_row[first.row].append(first)

    matches = [Match() for _ in people]
    for row, claim in by_row.items():
        # Records that share one id with the row are rivals; with different ids, they are twins.
        used: set[str] = set()
        for link in sorted(claim, key=lambda link: link.weakness):
            rivals = [other for other in claim if other.value == link.value]
            is_winner = _best(rivals, shares_more, has_the_name) == [link]
            is_a_stranger = used and _names_disagree(people[row], link.record)
            if is_winner and link.value not in used and not is_a_stranger:
                matches[row].records.append(link.record)
                used |= shared[row, link.record.id]
    placed = {record.id for found in matches for record in found.records}
    for link in links:
        found = matches[link.row]
        if not (found.records or link.record.id in placed or link.record in found.doubts):
            found.doubts.append(link.record)
    return matches
