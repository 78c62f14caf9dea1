// How each feed is doing.

function feedItem(feed) {
  const share = feed.sentences ? feed.novel_sentences / feed.sentences : null;
  const time = (iso) => make("time", { dateTime: iso, title: new Date(iso).toLocaleString() }, relative(Date.parse(iso)));
  return make(
    "li",
    { className: feed.error ? "failing" : "" },
    make("h2", {}, text(feed.title ?? feed.name)),
    share !== null && make("p", { className: "share" }, make("meter", { value: share, ariaHidden: true }), `${Math.round(100 * share)}% new text`),
    make(
      "p",
      { className: "about" },
      feed.title && text(feed.name),
      make("span", {}, feed.last_success ? ["Last success ", time(feed.last_success)] : "No success yet"),
      feed.articles && make("span", {}, count(feed.articles, "article")),
    ),
    feed.error && make("p", { className: "problem" }, "Error: ", text(feed.error, "span"), feed.next_try && [". Next try ", time(feed.next_try), "."]),
    feed.notice && make("p", { className: "quiet" }, "Note: ", text(feed.notice, "span")),
  );
}

function feedsView() {
  const heading = make("h1", { tabIndex: -1 }, "Feeds");
  const note = make("p", { className: "quiet" }, "Loading…");
  const list = make("ol", { className: "feeds" });

  async function update() {
    const { feeds } = await read("feeds");
    const failing = feeds.filter((feed) => feed.error);
    const byName = (one, other) => (one.title ?? one.name).localeCompare(other.title ?? other.name);
    renew(list, [...failing.sort(byName), ...feeds.filter((feed) => !feed.error).sort(byName)].map(feedItem));
    note.textContent = feeds.length
      ? `${count(feeds.length, "feed")}, ${failing.length || "none"} failing. New text is what a feed told its stories first.`
      : "Nothing is being followed here. Give newsieve serve the addresses of some feeds.";
  }

  return { title: () => "Feeds", heading, parts: [make("header", {}, heading, note), list], update };
}
