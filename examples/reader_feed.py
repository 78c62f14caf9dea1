"""Print what a reader has missed of a story, from newsieve's read API.

All that is kept of the reader is one cursor, in a file. Needs only the standard library, and takes the
token from NEWSIEVE_API_TOKEN.
"""

import argparse
import json
import os
import re
import signal
import sys
import time
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

_ATTEMPTS = 30  # a second apart, which outlasts a rebalance


def read(api: str, topic: str, since: str, words: int | None) -> dict[str, Any]:
    query = urlencode({"since": since, "words": "" if words is None else words})
    request = Request(f"{api.rstrip('/')}/v1/topics/{quote(topic, safe='')}/new?{query}")
    if token := os.environ.get("NEWSIEVE_API_TOKEN", "").strip():
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    attempts = 1
    while True:
        try:
            with urlopen(request, timeout=30) as response:
                return dict(json.load(response))
        except HTTPError as error:
            if error.code != 503 or attempts == _ATTEMPTS:
                sys.exit(one_line(json.load(error)["error"]["message"]))
        attempts += 1
        time.sleep(1)


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)  # no terminal controls


def in_brackets(change: dict[str, Any]) -> str:
    counts = f"{change['counts']}: " if change.get("counts") else ""
    return f" [{counts}{change['from']} -> {change['to']}]"


def catch_up(api: str, topic: str, place: Path, words: int | None) -> None:
    cursor = place.read_text("utf-8-sig").strip() if place.exists() else ""
    while True:
        news = read(api, topic, cursor, words)
        if news["gap"]:
            print("The story no longer has the place that was read to.", file=sys.stderr)
        for sentence in news["sentences"]:
            changes = "".join(map(in_brackets, sentence["changes"]))
            print(one_line(sentence["text"] + changes), flush=True)
        if news["left_out"]:
            print(f"Left out, and now behind the cursor: {news['left_out']}.", file=sys.stderr)
        # After printing, and by a rename: a crash may show a page twice, but loses none.
        (draft := place.with_name(place.name + ".new")).write_text(cursor := news["next"])
        draft.replace(place)
        if not news["more"]:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topic")
    parser.add_argument("cursor_file", type=Path, help="where the reader's place is kept")
    parser.add_argument("--api", default="http://127.0.0.1:8080", help="any worker's")
    parser.add_argument("--words", type=int, help="only what tells most in this many words")
    options = parser.parse_args()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        catch_up(options.api, options.topic, options.cursor_file, options.words)
    except BrokenPipeError:  # whoever read the feed has left
        os._exit(141)
    except (OSError, HTTPException, ValueError, KeyError) as error:
        sys.exit(f"cannot catch up from {options.api} with {options.cursor_file}: {error}")


if __name__ == "__main__":
    main()
