"""How the time to split an article grows with its size, on text shaped to make it slow."""

from collections.abc import Callable
from time import process_time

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
