"""A `serve` that commits what it has seen before it has scored that. The fault suite must notice."""

from newsieve.cli.main import main
from newsieve.serve.rounds import Rounds

fresh = Rounds._fresh


def fresh_too_soon(rounds, lines, looks):
    found = fresh(rounds, lines, looks)
    rounds._runtime.store.commit()
    return found


if __name__ == "__main__":
    Rounds._fresh = fresh_too_soon
    main()
