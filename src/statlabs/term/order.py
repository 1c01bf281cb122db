"""Whether a hand-in came before or after the one that we hold. Downloads come in any order."""

from enum import Enum, auto

from ..model.handin import Receipt
from ..model.lms import Lms


class Order(Enum):
    LATER = auto()
    EARLIER = auto()
    SAME = auto()  # the same hand-in, though perhaps with a corrected time
    UNKNOWN = auto()


def _by(is_later: bool) -> Order:
    return Order.LATER if is_later else Order.EARLIER


def order_of(new: Receipt, held: Receipt) -> Order:
    came, has = new.arrival, held.arrival
    same_files, same_lms = came.content == has.content, new.origin.lms is held.origin.lms
    by_hand = new.origin.lms is Lms.PLAIN
    if came != has and came in held.earlier and (came.time or came.order):
        return Order.EARLIER
    if same_lms and new.group != held.group and held.group and not same_files:
        return Order.UNKNOWN  # one group's date says nothing of when a student left it
    if same_lms and came.order and has.order and came.order != has.order:
        return _by(came.order > has.order)
    if came.time and has.time and came.time != has.time:
        # The same words give another time once the course's zone is put right.
        is_corrected = by_hand or new.time_as_written == held.time_as_written
        return Order.SAME if same_files and is_corrected else _by(came.time > has.time)
    if same_files:
        return Order.SAME
    if came.time and not has.time and came.time > held.collected:
        return Order.LATER
    is_new_to_us = all(came.content != earlier.content for earlier in held.earlier)
    if by_hand and same_lms and is_new_to_us and not held.told and came.time == has.time:
        return Order.LATER  # a folder has no dates of its own, so it is taken as it stands
    return Order.UNKNOWN
