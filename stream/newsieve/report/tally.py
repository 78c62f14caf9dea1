"""What a run's outputs come to, in one line."""

from collections import Counter
from collections.abc import Mapping
from typing import Any


class Tally:
    def __init__(self) -> None:
        self._counts = Counter[str]()
        self._topics: set[str] = set()

    def add(self, output: Mapping[str, Any]) -> None:
        """A sentence event or a story event."""
        if output["type"] == "merge":
            if output["topic"] in self._topics:
                self._topics.remove(output["topic"])
                self._topics.add(output["into"])
        elif output["type"] != "sentence":
            return
        elif output["op"] == "probe":
            self._counts["probe"] += 1
        else:
            self._topics.add(output["topic"])
            self._counts["all"] += 1
            if output["novel"]:
                self._counts["novel"] += 1
            elif output.get("kind") == "boilerplate":
                self._counts["boilerplate"] += 1

    def __str__(self) -> str:
        total, novel, boilerplate, probes = (
            self._counts[n] for n in ("all", "novel", "boilerplate", "probe")
        )
        line = f"{counted(total, 'sentence')} scored"
        if total:
            line += f" in {counted(len(self._topics), 'story', 'stories')}: "
            line += f"{novel:,} new, {counted(total - novel - boilerplate, 'repeat')}"
        if boilerplate:
            line += f", {boilerplate:,} boilerplate"
        return f"{line}. Also {counted(probes, 'probe')}." if probes else f"{line}."


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
