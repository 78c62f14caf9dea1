"""How the time for an article grows with its size, on text shaped to make it slow."""

from collections.abc import Callable
from time import process_time

from newsieve import Scorer
from newsieve.text.splitting import split_article

_UNITS = [
    *(
        "«a. ",
        "東京で地震。",
        '"a. ',
        "(A. ",
        "（あ。",
        ".",
        ". ",
        "a.",
        "A. ",
        "1. ",
        "U.S. ",
        "?!",
        '."',
        "([",
        "\n ",
        "\n1. ",
    ),
    *(
        "<div>",
        "<b>",
        "<ul><li>",
        "<span><div></span></div>",
        "<p><b>x</p>",
        "<table><td>",
        "<sup>1",
        "<br> ",
    ),
    *("<p ", "<a b='", '<a b="<a " ', "<!--", "<script>", "<option>a", "&#", "&lt;p&gt;", "<a></b>"),
]
SHAPES: dict[str, Callable[[int], str]] = {
    **{repr(unit): lambda size, unit=unit: unit * (size // len(unit.encode())) for unit in _UNITS},
    "one tag's attributes": lambda size: "<p " + " ".join(f'a{n:06}="1"' for n in range(size // 12)) + ">x",
    "unlike open tags": lambda size: "".join(f'<b a="{n:06}">' for n in range(size // 14)),
    "a long list of options": lambda size: "<select>" + "<option>a</option>" * (size // 18) + "</select>",
}


def seconds_to_split(body: str) -> float:
    """To its end, with no limit on its sentences."""
    started = process_time()
    for _ in split_article(None, body, "en"):
        pass
    return process_time() - started


def seconds_for_second_copy(sentences: int) -> float:
    """Of an article whose other sentences are all closest to its first, which is as long as may be."""
    words = [f"x{chr(97 + n % 26)}{chr(97 + n // 26)}x" for n in range(676)]
    short = (f"{words[n % 676].title()} {words[(n + 1 + n // 676) % 676]}." for n in range(sentences - 1))
    article = {"topic": "t", "title": " ".join(words), "body": "\n\n".join(short)}
    scorer = Scorer()
    scorer.score_many([article])
    started = process_time()
    scorer.score_many([article])
    return process_time() - started
