"""Work on two models, columns or steps at once, where that pays."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Protocol

# On fewer rows numpy's calls are too short to overlap; on more, the memory would double.
ROWS_THAT_PAY = range(20_000, 2_000_001)


def for_each[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], rows: int
) -> Iterator[Result]:
    """The results in order, each as it is ready."""
    if len(items) < 2 or rows not in ROWS_THAT_PAY:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(2 + (len(items) == 3))  # so that a third is not left to run alone
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)


class Aside(Protocol):
    """Starts some work, and gives a function that waits for its result."""

    def __call__[Result](self, work: Callable[[], Result], /) -> Callable[[], Result]: ...


@contextmanager
def helper(rows: int) -> Iterator[Aside]:
    """A second thread; on few rows, the work is done when its result is asked for."""
    if rows < ROWS_THAT_PAY.start:
        yield lambda work: work
        return
    with ThreadPoolExecutor(1) as pool:
        yield lambda work: pool.submit(work).result
