"""A key in the address of a download, which the answer repeats."""

import json

import pytest

from newsieve.sources.addresses import Address
from tests.rig.sources import entry, read, rss

KEY = "p4Tz81QwXe07Lm2c"
ANSWERS = {
    "feed": lambda links: rss(*(entry(None, f"On {link}", more=f"<link>{link}</link>") for link in links)),
    "api": lambda links: json.dumps(
        {"articles": [{"headline": f"On {each}", "url": each} for each in links]}
    ),
    "array": lambda links: json.dumps(
        [{"title": "Ferry", "url": each, "meta": {"a": [each]}} for each in links]
    ),
    "lines": lambda links: "\n".join(json.dumps({"title": "Ferry", "id": link}) for link in links),
    "csv": lambda links: "\n".join(["title,link", *(f"Ferry,{link}" for link in links)]),
}


@pytest.mark.parametrize("is_redirected", [False, True])
@pytest.mark.parametrize("place", [f"?apiKey={KEY}", f"?u={KEY}", f"/{KEY}"])
@pytest.mark.parametrize("kind", ANSWERS)
def test_it_is_in_no_field_and_articles_stay_apart(site, kind, place, is_redirected):
    answer = ANSWERS[kind]([f"https://coast.example/{name}{place}" for name in ("ferry", "bridge")])
    path = f"/news{place}".partition("?")[0]
    if is_redirected:
        site.serve(path, status=302, headers={"Location": site.serve("/moved", answer)})
    else:
        site.serve(path, answer)
    found, problems = read([Address(f"{site.url}/news{place}")])
    assert (KEY in json.dumps(found), problems) == (False, [])
    assert len({each.get("doc_id") or each["id"] for each in found}) == 2


@pytest.mark.parametrize("name", ["key=politics", f"channel={KEY}"])
def test_a_word_or_a_public_id_in_the_query_stays_in_the_news(site, name):
    title = f"All about {name.partition('=')[2]}"
    ((article,), _) = read([Address(f"{site.serve('/feed', rss(entry(title, title)))}?{name}")])
    assert (article["title"], article["doc_id"]) == (title, f"https://coast.example/ {title}")


def test_a_topic_that_names_its_own_file_keeps_its_name(site):
    ((event,), _) = read([Address(site.serve(f"/{KEY}.jsonl", json.dumps({"topic": KEY, "text": "Ferry."})))])
    assert event["topic"] == KEY
