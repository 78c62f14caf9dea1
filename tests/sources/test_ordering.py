"""Several sources together."""

from tests.rig.sources import articles, entry, read, rss, saved, titles


def at(title, clock):
    return entry(title, title, time=clock and f"Tue, 03 Mar 2026 {clock}")


def test_feeds_are_merged_oldest_first_across_zones(tmp_path):
    coast = rss(at("D", "12:00 GMT"), at("A", "09:00 GMT"), at("C", "11:00 GMT"))
    valley = rss(at("E", "08:00 -0500"), at("B", "12:00 +0200"), site="valley")
    assert titles(articles(tmp_path, coast, valley)) == list("ABCDE")
    assert titles(articles(tmp_path, valley, coast)) == list("ABCDE")


def test_ties_go_by_source_and_then_from_the_foot_of_the_feed(tmp_path):
    coast, valley = rss(at("B", "09:00 GMT"), at("A", "09:00 GMT")), rss(at("C", "09:00 GMT"), site="valley")
    assert titles(articles(tmp_path, coast, valley)) == list("ABC")


def test_an_undated_entry_stays_by_its_neighbour_and_an_undated_feed_goes_last(tmp_path):
    undated = rss(at("F", None), at("E", None), site="hill")
    coast = rss(at("D", "12:00 GMT"), at("B", None), at("A", "09:00 GMT"))
    assert titles(articles(tmp_path, undated, coast, rss(at("C", "10:00 GMT"), site="valley"))) == list(
        "ABCDEF"
    )


def test_a_file_of_events_keeps_its_order_and_its_place(tmp_path):
    events = "topic,title,time\nt,B,2030-01-02\nt,C,2020-01-01\n"
    found = articles(tmp_path, rss(at("A", "12:00 GMT")), events, rss(at("D", "09:00 GMT")))
    assert titles(found) == list("ABCD")


def test_a_bad_source_is_named_and_costs_only_itself(tmp_path):
    paths = saved(
        tmp_path, rss(at("B", "12:00 GMT")), rss(at("X", None))[:-20], "?", rss(at("A", "09:00 GMT"))
    )
    found, problems = read(paths)
    assert titles(found) == ["A", "B"]
    assert [problem.partition(": ")[0] for problem in problems] == [str(paths[1]), str(paths[2])]
