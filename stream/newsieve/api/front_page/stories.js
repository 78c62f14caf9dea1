// The liveliest stories.

const LOOKED_AT = 200; // of the most recently active topics
const SHOWN_AT_ONCE = 20;
const HALF_LIFE = 6 * 3_600_000;

// Reach and developments, halved for each six hours that the story is behind the latest.
function byLiveliness(stories) {
  const activeAt = (story) => Date.parse(story.last_active) || 0;
  const latest = Math.max(...stories.map(activeAt));
  const liveliness = (story) =>
    Math.log2(1 + story.articles + story.source_count + story.developments + story.novel_sentences / 10) *
    0.5 ** ((latest - activeAt(story)) / HALF_LIFE);
  return stories.sort((one, other) => liveliness(other) - liveliness(one));
}

function storiesView() {
  const heading = make("h1", { tabIndex: -1 }, "What is new");
  const note = make("p", { className: "quiet" }, "Loading…");
  const list = make("ol", { className: "stories" });
  const more = make("button", { className: "more", hidden: true }, "More stories");
  let shown = SHOWN_AT_ONCE;
  let missed = new Map(); // by the reader's cursor and the story's
  more.onclick = () => {
    shown += SHOWN_AT_ONCE;
    refresh();
  };

  async function unread(story, since, known) {
    if (!since) return make("span", {}, count(story.novel_sentences, "new sentence"));
    const key = `${since} ${story.cursor}`;
    const news = since === story.cursor ? null : (known.get(key) ?? (await readNews(story.topic, since)));
    missed.set(key, news);
    if (!news?.sentences.length) return make("span", {}, "Nothing new since you last looked");
    return make("span", { className: "unread" }, `${news.sentences.length}${news.more ? "+" : ""} new since you last looked`);
  }

  function item(story, news) {
    return make(
      "li",
      {},
      make("h2", {}, make("a", { href: linkTo(story.topic) }, text(headline(story)))),
      about(story, ago(story.last_active), news),
      development(story),
    );
  }

  async function update() {
    const { topics, next } = await read("topics", { limit: LOOKED_AT, prefix: new URLSearchParams(location.search).get("prefix") });
    const stories = byLiveliness(topics.filter((story) => story.novel_sentences && !story.merged_into));
    const [places, known] = [cursors(), missed];
    missed = new Map();
    const items = stories.slice(0, shown).map(async (story) => item(story, await unread(story, places.get(story.topic), known)));
    renew(list, await Promise.all(items));
    more.hidden = stories.length <= shown;
    note.textContent = stories.length
      ? `${next ? "The latest " : ""}${count(stories.length, "story", "stories")}, the liveliest first.`
      : "No stories yet. They will appear here as articles are published.";
  }

  return { title: () => "What is new", heading, parts: [make("header", {}, heading, note), list, more], update };
}
