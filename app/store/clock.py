"""Spans of time, measured on a clock that may be set forward or back.

A pause or a lifetime must end, so `time_left` and `recent` count it as over when the clock has jumped.
A deletion can't be undone, so `older_than` counts only the time that the site has seen pass.
"""

from datetime import datetime, timedelta
from itertools import pairwise

from sqlalchemy import ColumnElement, Connection, and_, false, func, insert, not_, select, update

from app.store.tables import now, stretches

SKEW = timedelta(seconds=10)  # by which the clocks of replicas may differ
JUMP = timedelta(days=1)  # the most that the clock is believed to move between two readings
LEAP = timedelta(days=7)  # a jump that is more than a site's being shut over a long weekend
MAX_STRETCHES = 200  # a clock that jumps more often than this within a span is not believed at all

_LATEST_FIRST = select(stretches).order_by(stretches.c.id.desc())


def time_left(since: datetime, span: timedelta) -> timedelta:
    """Of a span that began at `since`. It is zero, and so false, once the span is over."""
    passed = now() - since
    return span - max(passed, timedelta(0)) if -SKEW <= passed < span else timedelta(0)


def recent(since: ColumnElement[datetime], span: timedelta) -> ColumnElement[bool]:
    """In SQL, whether there is `time_left`."""
    return (since > now() - span) & (since <= now() + SKEW)


def tick(connection: Connection) -> timedelta | None:
    """Note the time, and say how far the clock has jumped if it has. A long stop looks the same."""
    last, moment = connection.execute(_LATEST_FIRST.limit(1)).first(), now()
    if last and abs(moment - last.ended) <= JUMP:
        extended = update(stretches).where(stretches.c.id == last.id, stretches.c.ended < moment)
        connection.execute(extended.values(ended=moment))
        return None
    _add(connection, last.id + 1 if last else 0, moment)
    return moment - last.ended if last else None


def recall(connection: Connection, moment: datetime) -> None:
    """Note a time from before all that this site has seen, such as that of another site's backup."""
    _add(connection, (connection.scalar(select(func.min(stretches.c.id))) or 0) - 1, moment)


def older_than(connection: Connection, at: ColumnElement[datetime], span: timedelta) -> ColumnElement[bool]:
    """In SQL, whether `span` has surely passed since `at`. A wrong clock gains at most one JUMP on it."""
    seen = connection.execute(_LATEST_FIRST.limit(MAX_STRETCHES)).all()
    conditions, left = [at < now() - span], span
    for stretch in seen:
        if left <= stretch.ended - stretch.began or (stretch is seen[-1] and len(seen) < MAX_STRETCHES):
            return and_(at < stretch.ended - left, *conditions)
        left -= stretch.ended - stretch.began
        # What was dated while the clock was far behind looks old, and is not.
        conditions.append(not_(at.between(stretch.began - JUMP, stretch.ended + JUMP)))
    return false()


def has_passed(connection: Connection, at: ColumnElement[datetime]) -> ColumnElement[bool]:
    """In SQL, whether `at` has come. Not if the clock has only leapt over it, as it may yet be put right."""
    seen = connection.execute(_LATEST_FIRST.limit(2)).all()
    leapt_over = (
        at.between(earlier.ended, later.began)
        for later, earlier in pairwise(seen)
        if later.began - earlier.ended > LEAP
    )
    return and_(at <= min(now(), seen[0].ended), *map(not_, leapt_over)) if seen else false()


def stretch(connection: Connection) -> int:
    """The number of the present stretch."""
    return connection.scalar(select(func.max(stretches.c.id))) or 0


def has_leapt(connection: Connection, since_stretch: int) -> bool:
    """Whether the clock has gone far ahead since then, and has not come back."""
    seen = connection.execute(_LATEST_FIRST.where(stretches.c.id >= since_stretch))
    jumps = (later.began - earlier.ended for later, earlier in pairwise(seen))
    return sum((jump for jump in jumps if abs(jump) > LEAP), timedelta(0)) > LEAP


def _add(connection: Connection, number: int, moment: datetime) -> None:
    connection.execute(insert(stretches).values(id=number, began=moment, ended=moment))
