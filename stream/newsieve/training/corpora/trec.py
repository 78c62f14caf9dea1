"""The TREC Novelty track's own files, read as its task 2: only the relevant sentences, in order."""

import re
import tarfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from newsieve.errors import InputError
from newsieve.text.terms import read_sentence
from newsieve.training.corpora.corpus import Example, Story

_DOCUMENTS = re.compile(r"(?:.*/)?N?(\d+)\.docs?_text")
_ARCHIVES = (".tar.gz", ".tgz", ".tar")
_SENTENCE = re.compile(r'<s\s+docid="([^"]+)"\s+num="(\d+)"\s*>(.*?)</s>', re.DOTALL)
_JUDGEMENT = re.compile(r"N?(\d+)\s+(\S+):(\d+)")

_Key = tuple[int, str, int]  # topic, document, sentence


def is_trec(path: Path) -> bool:
    return path.is_dir() and any(
        _DOCUMENTS.fullmatch(file.name) or file.name.endswith(_ARCHIVES) for file in path.rglob("*")
    )


def read_trec(folder: Path, corpus: str) -> list[Story]:
    relevant, new = _judgements(folder, "rel", "relevant"), _judgements(folder, "new", "new")
    stories = []
    missing = set(relevant)
    for topic, text in sorted(dict(_documents(folder)).items()):
        sentences = [(doc, int(number), body.strip()) for doc, number, body in _SENTENCE.findall(text)]
        lengths = Counter(doc for doc, _, _ in sentences)
        passed: Counter[str] = Counter()
        story = Story(corpus, f"N{topic}")
        for doc, number, body in sentences:
            if (key := (topic, doc, number)) in relevant:
                missing.discard(key)
                story.examples.append(
                    Example(body, key in new, read_sentence(body, "en", passed[doc], lengths[doc], doc))
                )
            passed[doc] += 1
        stories.append(story)
    if missing:
        topic, doc, number = min(missing)
        raise InputError(
            f"{folder}: {len(missing)} relevant sentences are in no document file, such as N{topic} "
            f"{doc}:{number}"
        )
    return stories


def _documents(folder: Path) -> Iterator[tuple[int, str]]:
    for path in sorted(folder.rglob("*")):
        if named := _DOCUMENTS.fullmatch(path.name):
            yield int(named[1]), path.read_text("latin-1")
        elif path.name.endswith(_ARCHIVES):
            try:
                with tarfile.open(path) as archive:
                    for member in archive:
                        if (named := _DOCUMENTS.fullmatch(member.name)) and (
                            file := archive.extractfile(member)
                        ):
                            yield int(named[1]), file.read().decode("latin-1")
            except (tarfile.TarError, EOFError) as error:
                raise InputError(f"{path}: not a readable archive ({str(error).splitlines()[0]})") from None


def _judgements(folder: Path, hint: str, kind: str) -> set[_Key]:
    named = re.compile(rf"(?<![a-z]){hint}(?:evant)?(?![a-z])", re.IGNORECASE)
    files = [path for path in folder.rglob("*") if path.is_file() and named.search(path.name)]
    if len(files) != 1:
        raise InputError(
            f"{folder}: needs one judgement file with the word `{kind}` in its name; found {len(files)}"
        )
    keys = set()
    for number, line in enumerate(files[0].read_text("utf-8-sig", "replace").splitlines(), 1):
        if judged := _JUDGEMENT.fullmatch(line.strip()):
            keys.add((int(judged[1]), judged[2], int(judged[3])))
        elif line.strip():
            raise InputError(f"{files[0]}: line {number}: expected a line like `N51 APW19981017.0151:5`")
    if not keys:
        raise InputError(f"{files[0]}: holds no judgement")
    return keys
