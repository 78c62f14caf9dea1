"""Measuring side by side on a machine whose speed drifts from one second to the next."""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import islice
from multiprocessing import get_context
from time import process_time

TURNS = 40

# Does its set-up, then returns an iterator that does one turn's work for each count of sentences it yields.
Contestant = Callable[[], Iterator[int]]
Play = Callable[[int], tuple[int, float]]  # takes so many turns, and gives their count and their CPU time
_turns: Iterator[int]


def in_turns(count: int, start: int = 0) -> Iterator[range]:
    """The numbers from `start` to `count`, in `TURNS` stretches."""
    for turn in range(TURNS):
        yield range(start + (count - start) * turn // TURNS, start + (count - start) * (turn + 1) // TURNS)


def taking_turns(*players: AbstractContextManager[Play], at_once: int) -> list[float]:
    """What each does per CPU-second."""
    with ExitStack() as stack:
        plays = [stack.enter_context(player) for player in players]
        rounds = [[play(at_once) for play in plays] for _ in range(TURNS // at_once)]
    return [
        sum(count for count, _ in turns) / sum(seconds for _, seconds in turns)
        for turns in zip(*rounds, strict=True)
    ]


@contextmanager
def in_a_process(contestant: Contestant) -> Iterator[Play]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(_set_up, contestant).result()
        yield lambda turns: pool.submit(_take, turns).result()


def _set_up(contestant: Contestant) -> None:
    global _turns
    _turns = contestant()


def _take(turns: int) -> tuple[int, float]:
    started = process_time()
    return sum(islice(_turns, turns)), process_time() - started
