"""A `serve` that commits what it has seen before it has scored that. The fault suite must notice."""

from newsieve.cli.main import main
from newsieve.serve.intake import Intake

fresh = Intake._fresh


def fresh_too_soon(intake, lines, looks):
    found = fresh(intake, lines, looks)
    intake._runtime.store.commit()
    return found


if __name__ == "__main__":
    Intake._fresh = fresh_too_soon
    main()
