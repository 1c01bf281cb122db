"""Finds hand-ins that share more rare work than the rest of the class does. It changes nothing."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from html import unescape
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from ..labcheck.verdict import Outcome
from ..model.key import Key
from ..model.result import Passage
from ..model.standing import Standing, State
from .groups import teams
from .traits import Kind, Reading, Trait, library_names

FEW = 20  # hand-ins; in a smaller class, little can be called rare
COMMON = 0.25  # what this share of the class has is no evidence
SHORT = 40  # tokens of code, the given line included; fewer leave too few ways to write it
WRONG_ANSWER = 1.5  # as much evidence as this many runs of code that nobody else has
# A pair is listed above FLOOR + MARGIN * (what a student shares with their third nearest).
FLOOR, MARGIN, NEAREST = 2.0, 3.0, 3

Topic = tuple[str, Kind]  # a question, and a kind of trait
Part = TypeVar("Part")


@dataclass
class Paper:
    """One hand-in, which may be a group's."""

    students: list[str]
    group: str = ""
    work: dict[str, list[Passage]] = field(default_factory=dict)
    wrong: dict[str, Trait] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return "+".join(self.students)


@dataclass
class Shared:
    evidence: float
    traits: set[Trait]


@dataclass
class Pair:
    first: Paper
    second: Paper
    strength: float  # as a multiple of the least that is listed
    shared: dict[Topic, Shared]

    def _telling(self, part: Callable[[Topic], Part]) -> list[Part]:
        """Those that hold a fair share of the evidence, the strongest first."""
        evidence: dict[Part, float] = defaultdict(float)
        for topic, shared in self.shared.items():
            evidence[part(topic)] += shared.evidence
        least = max(evidence.values()) / 20
        return sorted((p for p in evidence if evidence[p] >= least), key=lambda p: -evidence[p])

    @property
    def questions(self) -> list[str]:
        return self._telling(lambda topic: topic[0])

    @property
    def kinds(self) -> list[Kind]:
        return self._telling(lambda topic: topic[1])


def is_comparable(standing: Standing) -> bool:
    result = standing.result
    return bool(result and not result.held and standing.key) and standing.state is not State.STALE


def _paper(team: list[Standing]) -> Paper:
    first, seen = team[0], set()
    assert first.key and first.result
    paper = Paper([member.student for member in team], first.receipt.group if first.receipt else "")
    for name, entry in first.result.questions.items():
        # An empty written answer is given the notebook's other cells, which count only once.
        own = [p for p in entry.work if name in first.key.questions or p.text not in seen]
        seen |= {passage.text for passage in own}
        paper.work[name] = [
            Passage(unescape(re.sub(r"<[^>]*>", "", p.text)), False) if p.is_html else p
            for p in own
        ]
        if entry.group and entry.outcome is Outcome.WRONG:
            paper.wrong[name] = first.key.assignment, entry.group
    return paper


def papers_of(found: list[Standing]) -> list[Paper]:
    comparable = list(filter(is_comparable, found))
    groups = teams(comparable)
    in_a_group = {member.student for team in groups for member in team}
    alone = [[standing] for standing in comparable if standing.student not in in_a_group]
    return sorted(map(_paper, groups + alone), key=lambda paper: paper.students)


class Comparison:
    def __init__(self, keys: list[Key], papers: list[Paper]) -> None:
        self.papers, self.titles = papers, {q: t for key in keys for q, t in key.titles.items()}
        ours = [(t, not c.role.is_prose) for k in keys for c in k.cells for t in k.releases_of(c)]
        ours += [(t, q in key.questions) for key in keys for q, t in key.solutions.items()]
        self.fixed = library_names("\n".join(text for text, is_code in ours if is_code))
        self.given = self._given(ours)
        self.held: dict[Topic, dict[int, set[Trait]]] = defaultdict(dict)
        for number, paper in enumerate(papers):
            for question, passages in paper.work.items():
                for kind, traits in self._traits(passages).items():
                    self.held[question, kind][number] = traits
            for question, value in paper.wrong.items():
                self.held[question, Kind.WRONG][number] = {value}

    def read(self, passage: Passage) -> Reading:
        return Reading.of(passage.text, passage.is_code, self.fixed)

    def _given(self, ours: list[tuple[str, bool]]) -> set[Trait]:
        """Anyone may take from the handout, and the solution is the standard answer."""
        readings = [self.read(Passage(text, False)) for text, _ in set(ours)]
        readings += [self.read(Passage(text, True)) for text, is_code in set(ours) if is_code]
        return {trait for reading in readings for kind in Kind for trait in reading.traits(kind)}

    def _traits(self, passages: list[Passage]) -> dict[Kind, set[Trait]]:
        readings = list(map(self.read, passages))
        is_short = sum(len(reading.tokens.get(Kind.CODE, [])) for reading in readings) < SHORT
        kinds = [kind for kind in Kind if not (is_short and kind in (Kind.CODE, Kind.NAMES))]
        found = {k: {t for r in readings for t in r.traits(k)} - self.given for k in kinds}
        return {kind: traits for kind, traits in found.items() if traits}

    def _rarity(self, holders: int) -> float:
        """From 1 for a trait of two hand-ins, down to 0 for a common one."""
        common = max(COMMON * len(self.papers), 2)
        return max(1 - math.log(max(holders - 1, 1)) / math.log(common), 0)

    def _weights(self, topic: Topic) -> dict[Trait, float]:
        holders = Counter(trait for traits in self.held[topic].values() for trait in traits)
        # One unusual token makes a whole run of traits unusual.
        unit = WRONG_ANSWER if topic[1] is Kind.WRONG else 1 / topic[1].run
        rarity = {count: unit * self._rarity(count) for count in set(holders.values())}
        return {trait: rarity[count] for trait, count in holders.items() if rarity[count]}

    def _evidence(self, topic: Topic, weights: dict[Trait, float]) -> csr_array:
        """The weight that each two share, discounted by how much of their answers differs."""
        columns = {trait: column for column, trait in enumerate(weights)}
        held = self.held[topic].items()
        places = [(row, columns[t]) for row, traits in held for t in traits if t in columns]
        rows, traits = np.array(places, int).reshape(-1, 2).T
        roots = np.sqrt(np.array(list(weights.values())))[traits]
        matrix = csr_array((roots, (rows, traits)), (len(self.papers), len(columns)))
        shared = (matrix @ matrix.T).tocoo()
        own = shared.diagonal()
        alike = shared.data / np.sqrt(own[shared.row] * own[shared.col])
        # Honest code often agrees in part; honest prose hardly does.
        shared.data *= alike if topic[1] is Kind.PROSE else alike**2
        return shared.tocsr()

    def pairs(self) -> list[Pair]:
        """The strongest first."""
        if len(self.papers) < 2:
            return []
        weights = {topic: self._weights(topic) for topic in self.held}
        evidence = {topic: self._evidence(topic, weights[topic]) for topic in self.held}
        total = np.zeros((len(self.papers),) * 2)
        for part in evidence.values():
            total += part.toarray()
        np.fill_diagonal(total, 0)
        groups = np.array([paper.group for paper in self.papers])
        total[(groups[:, None] == groups) & (groups != "")] = 0
        least = FLOOR + MARGIN * np.median(np.sort(total)[:, -min(NEAREST, len(total))])
        pairs = []
        for a, b in np.argwhere(np.triu(total) > least):
            shared = {
                topic: Shared(part[a, b], held[a] & held[b] & weights[topic].keys())
                for topic, part in evidence.items()
                if a in (held := self.held[topic]) and b in held
            }
            pairs.append(Pair(self.papers[a], self.papers[b], total[a, b] / least, shared))
        return sorted(pairs, key=lambda pair: -pair.strength)
