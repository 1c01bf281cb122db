"""The rule for a term's total."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Part:
    """One student's grade on one assignment that has weight."""

    lab: str
    weight: float
    is_exam: bool
    share: float | None  # of its points; None if they are excused


@dataclass(frozen=True)
class Total:
    share: float | None  # None if nothing counts
    dropped: tuple[str, ...] = ()


def _mean(parts: list[Part]) -> float:
    return sum(p.weight * (p.share or 0) for p in parts) / sum(p.weight for p in parts)


def _best(parts: list[Part], count: int) -> list[Part]:
    """Those with the highest weighted mean, which need not be those with the highest shares.

    A set beats a mean m just when its sum of weight * (share - m) is positive. So take the set
    with the largest such sum, until that no longer raises the mean (Dinkelbach's method).
    """
    kept = sorted(parts, key=lambda p: -(p.share or 0))[:count]
    while True:
        mean = _mean(kept)
        rivals = sorted(parts, key=lambda p: p.weight * (mean - (p.share or 0)))[:count]
        if _mean(rivals) <= mean + 1e-12:
            return kept
        kept = rivals


def term_total(parts: list[Part], drop: int) -> Total:
    """Exams keep their joint weight, and so do the rest, whatever is excused or dropped."""
    pools, dropped = [], list[str]()
    for is_exam in (True, False):
        pool = [part for part in parts if part.is_exam == is_exam]
        if sat := [part for part in pool if part.share is not None]:
            kept = sat if is_exam or not drop else _best(sat, max(len(sat) - drop, 1))
            dropped += [part.lab for part in sat if part not in kept]
            pools.append(Part("", sum(part.weight for part in pool), is_exam, _mean(kept)))
    return Total(_mean(pools) if pools else None, tuple(dropped))
