// The liveliest stories, or those that a search finds.

const PAGE = 100; // topics in one request
const SHOWN_AT_ONCE = 20;
const WIDELY_TOLD = 3; // articles. Such stories are asked for apart, or the latest hour's notes would crowd them out.
const FRESH = 8 * 3_600_000; // milliseconds

// When its latest article came out, or else arrived.
const timeOf = (story) => Math.min(...[story.last_published, story.last_active].map(Date.parse).filter(isFinite), Date.now());

// By reach and developments, of which a third counts after eight hours and an eighth after a day.
// A headline that has the query's words goes first.
function ranked(stories, query) {
  const words = plain(query).match(/[\p{L}\p{N}]+/gu) ?? [];
  const isNamed = (story) => words.length > 0 && words.every((word) => plain(story.headline ?? "").includes(word));
  const reach = (story) => 1 + story.source_count + story.articles / 4 + story.developments + story.novel_sentences / 50;
  const scored = stories.map((story) => [story, isNamed(story), reach(story) / (1 + (Date.now() - timeOf(story)) / FRESH) ** 1.5]);
  return scored.sort((one, other) => other[1] - one[1] || other[2] - one[2]).map(([story]) => story);
}

const isStory = (story) => story?.novel_sentences && !story.merged_into;

function storiesView(query) {
  const title = query ? `Stories with ${query}` : "What is new";
  const heading = make("h1", { tabIndex: -1 }, query ? ["Stories with ", make("q", {}, text(query))] : title);
  const note = make("span", {}, "Loading…");
  const filter = { q: query, prefix: PREFIX };
  const atom = (name, words) => make("a", { href: `${name}.atom?${searchOf(filter)}` }, words);
  const follow = make("span", { className: "follow" }, "Atom: ", atom("stories", "stories"), atom("developments", "developments"));
  const list = make("ol", { className: "stories" });
  const more = make("button", { className: "more", hidden: true }, "More stories");
  let wanted = SHOWN_AT_ONCE;
  let shown = []; // topics, in their order
  let missed = new Map(); // by the reader's cursor and the story's
  more.onclick = async () => {
    const first = shown.length;
    wanted = first + SHOWN_AT_ONCE;
    await refresh();
    list.children[first]?.querySelector("a").focus();
  };

  // Enough of them to choose from, and whether that is all.
  async function gather() {
    const found = new Map();
    const take = ({ topics, next }) => (topics.filter(isStory).forEach((story) => found.set(story.topic, story)), next);
    let cursor = "";
    while (cursor !== null && found.size <= wanted) cursor = take(await read("topics", { ...filter, limit: PAGE, cursor }));
    if (cursor !== null) take(await read("topics", { ...filter, limit: PAGE, min_events: WIDELY_TOLD }));
    return [found, cursor === null];
  }

  async function unread(story, since, known) {
    if (!since) return null;
    const key = `${since} ${story.cursor}`;
    const news = since === story.cursor ? null : (known.get(key) ?? (await readNews(story.topic, since).catch(unlessGone)));
    missed.set(key, news);
    if (!news?.sentences.length) return make("span", { className: "read" }, "Nothing new since you last looked");
    return make("span", { className: "unread" }, `${news.sentences.length}${news.more ? "+" : ""} new since you last looked`);
  }

  function item(story, news) {
    const lead = story.superseded_by ?? story.lead;
    const isSaid = !lead || lead.text === story.headline;
    const kind = [story.superseded_by, story.latest_development].find((event) => event && event.text === lead?.text)?.kind;
    return make(
      "li",
      { className: story.source_count > 1 ? "wide" : "" },
      make("h2", {}, make("a", { href: linkTo(story.topic) }, text(headline(story)))),
      !isSaid && make("p", { className: "lead", dir: "auto" }, verdict(kind), text(lead.text, "span")),
      about(story, ago(story), news),
    );
  }

  async function update() {
    const [found, isAll] = await gather();
    // Nothing moves under a reader who has begun. A story that has only dropped off these pages stays too.
    const settled = scrollY > 80 || wanted > SHOWN_AT_ONCE ? shown : [];
    const kept = await Promise.all(settled.map((topic) => found.get(topic) ?? (!isAll && readTopic(topic).catch(unlessGone))));
    const others = [...found.values()].filter((story) => !settled.includes(story.topic));
    const stories = [...kept.filter(isStory), ...ranked(others, query)];
    const [places, known] = [cursors(), missed];
    missed = new Map();
    const items = stories.slice(0, wanted).map(async (story) => item(story, await unread(story, places.get(story.topic), known)));
    renew(list, await Promise.all(items));
    shown = stories.slice(0, wanted).map((story) => story.topic);
    more.hidden = isAll && stories.length <= wanted;
    const none = query ? "No story has those words." : "No stories yet. They will appear here as articles come.";
    const today = new Date().toLocaleDateString([], { weekday: "long", day: "numeric", month: "long" });
    const size = `${isAll ? "" : "over "}${count(stories.length, "story", "stories")}`;
    note.textContent = stories.length ? `${today} · ${size}` : none;
  }

  const header = make("header", {}, heading, make("p", { className: "about" }, note, follow));
  return { query, title: () => title, heading, parts: [header, list, more], update };
}
