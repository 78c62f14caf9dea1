import random
from dataclasses import replace

import pytest

from newsieve.training.novelty import default, heads, network, screen
from newsieve.training.novelty.lessons import read_lessons, read_lone_lines
from tests.rig.basics import write_events
from tests.rig.streams import sentence

SYLLABLES = ["ka", "lo", "mir", "ten", "vu", "sha", "dor", "bi"]


def labelled_events(seed, topics):
    """A repeat is an earlier sentence less its last word; a novel one has made-up words of its own."""
    rng = random.Random(seed)
    for topic in range(topics):
        told = []
        for index in range(24):
            novel = not told or rng.random() < 0.5
            if novel:
                words = ("".join(rng.choices(SYLLABLES, k=4)) for _ in range(4))
                told.append(f"{sentence(rng)[:-1]} with {' '.join(words)}")
            text = told[-1] if novel else rng.choice(told).rpartition(" ")[0]
            yield {
                "topic": f"{seed}-{topic}",
                "doc_id": "d",
                "index": index,
                "doc_length": 24,
                "text": text,
                "novel": novel,
            }


@pytest.fixture
def labelled(tmp_path):
    return write_events(tmp_path / "labels.jsonl", labelled_events(0, 6))


@pytest.fixture
def unseen(tmp_path):
    return write_events(tmp_path / "unseen.jsonl", labelled_events(1, 3))


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    descend = network.descend

    def briefly(inputs, targets, shape, rng):
        return descend(inputs, targets, replace(shape, steps=min(shape.steps // 6, 700)), rng)

    for module in (network, heads):
        monkeypatch.setattr(module, "descend", briefly)
    monkeypatch.setattr(default, "read_lessons", lambda: read_lessons()[::80])
    monkeypatch.setattr(screen, "read_lone_lines", lambda: read_lone_lines()[::10])
