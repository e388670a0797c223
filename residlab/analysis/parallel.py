"""Work on two models, or two columns, at once, where that pays."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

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
