// One story: its latest development, what the reader has missed, and the story so far.

const WORDS = 250;

// Sentences after a cursor: first those that tell most, with a button for the rest.
function newsSection(title, topic, since, news, ifNone) {
  const list = make("div", {}, news.sentences.map((event) => sentence(event)));
  const none = make("p", { className: "quiet", hidden: news.sentences.length > 0 }, ifNone);
  const more = make("button", { className: "more", hidden: !news.left_out }, "Show all new sentences");
  let next = null; // once the reader has asked for them all
  more.onclick = () =>
    attempt(async () => {
      more.disabled = true;
      try {
        const page = await readNews(topic, next ?? since);
        if (!next) list.replaceChildren();
        const added = page.sentences.map((event) => sentence(event));
        list.append(...added);
        if (added[0]) Object.assign(added[0], { tabIndex: -1 }).focus();
        [next, more.hidden, none.hidden, more.textContent] = [page.next, !page.more, true, "Show more"];
      } finally {
        more.disabled = false;
      }
    });
  return make("section", {}, make("h2", {}, title), none, list, more);
}

function storyView(topic) {
  const heading = make("h1", { tabIndex: -1 }, "Loading…");
  const [brief, justIn, sections] = [1, 2, 3].map(() => make("div", {}));
  let title = "What is new";
  let shownTo = null; // the cursor after all that is on the page
  let withdrawn = 0; // the story's sentences that were retracted or dropped, which must leave the page

  // What arrives out of sight is announced, and counts as read only once it has been on the screen.
  const cue = make("button", { className: "cue", hidden: true }, "Just in");
  cue.onclick = () => justIn.firstChild?.lastChild.scrollIntoView({ block: "center" });
  const watcher = new IntersectionObserver((entries) => {
    cue.hidden = entries.at(-1).isIntersecting;
    if (cue.hidden) watcher.disconnect();
    markSeen();
  });
  const markSeen = () => heading.isConnected && shownTo && cue.hidden && markRead(topic, shownTo);

  function describe(story) {
    const [first, last] = [when(story.first_time), when(story.last_time)];
    const merged = make("a", { href: linkTo(story.merged_into) }, "Read on there");
    if (heading.textContent !== spelledOut((title = headline(story)))) heading.replaceChildren(text(title));
    renew(
      brief,
      about(story, first && (first.isEqualNode(last) ? first : [first, " to ", last])),
      story.merged_into && make("p", { className: "notice" }, "This proved to be part of another story, whose news is shown here. ", merged, "."),
      (story.latest_development || story.superseded_by) && make("section", {}, make("h2", {}, "Latest development"), development(story)),
    );
  }

  async function open() {
    const since = cursors().get(topic);
    const missed = since && (await readNews(topic, since, WORDS));
    const all = await readNews(topic, null, WORDS);
    const isKnown = missed && !missed.gap;
    justIn.replaceChildren();
    watcher.disconnect();
    cue.hidden = true;
    renew(
      sections,
      missed?.gap && make("p", { className: "notice" }, "The place that you had read to is no longer kept."),
      isKnown && newsSection("Since you last looked", topic, since, missed, missed.left_out ? "" : "Nothing new."),
      newsSection("The story so far", topic, null, all, all.left_out ? "" : "It has no new sentences."),
    );
    shownTo = (isKnown ? missed : all).next;
  }

  async function follow() {
    const news = await readNews(topic, shownTo);
    if (news.gap) return open();
    if (news.sentences.length && !justIn.firstChild) justIn.append(make("section", {}, make("h2", {}, "Just in")));
    justIn.firstChild?.append(...news.sentences.map((event) => sentence(event)));
    shownTo = news.next;
    if (!news.sentences.length) return;
    cue.hidden = false;
    watcher.disconnect();
    watcher.observe(justIn.firstChild.lastChild);
  }

  async function update() {
    try {
      const story = await readTopic(topic);
      if (!shownTo || story.withdrawn > withdrawn) await open();
      else if (story.merged_into || story.cursor !== shownTo) await follow();
      withdrawn = story.withdrawn;
      describe(story);
      markSeen();
    } catch (error) {
      if (!["unknown-topic", "unknown-route", "invalid-parameter"].includes(error.cause)) throw error;
      [heading.textContent, title, shownTo] = ["No such story", "No such story", null];
      cue.hidden = true;
      for (const part of [justIn, sections]) part.replaceChildren();
      renew(brief, make("p", { className: "quiet" }, "It was forgotten or has expired, or nothing has been published to it."));
    }
  }

  const header = make("header", {}, make("a", { className: "back", href: "#" }, "← All stories"), heading, brief);
  return { title: () => title, heading, parts: [cue, header, justIn, sections], update };
}
