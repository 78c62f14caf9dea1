// One story: what the reader has missed, its latest development, the story so far, and who reported it.

const WORDS = 250;

// Sentences after a cursor: first those that tell most, with a button for the rest.
function newsSection(title, topic, since, news, ifNone, ...buttons) {
  // Sentences of one article in a row are credited once.
  const show = (event, at, all) => sentence(event, { isNew: Boolean(since), runsOn: event.doc_id && all[at + 1]?.doc_id === event.doc_id });
  const list = make("div", {}, news.sentences.map(show));
  const none = make("p", { className: "quiet", hidden: news.sentences.length > 0 }, news.left_out ? "" : ifNone);
  const more = make("button", { className: "more", hidden: !news.left_out }, since ? "Show all new sentences" : "Show everything");
  let next = null; // once the reader has asked for them all
  more.onclick = () =>
    attempt(async () => {
      more.disabled = true;
      try {
        const page = await readNews(topic, next ?? since);
        if (!next) list.replaceChildren();
        const added = page.sentences.map(show);
        list.append(...added);
        if (added[0]) Object.assign(added[0], { tabIndex: -1 }).focus();
        [next, more.hidden, none.hidden, more.textContent] = [page.next, !page.more, true, "Show more"];
      } finally {
        more.disabled = false;
      }
    });
  return make("section", {}, make("h2", {}, title), none, list, make("p", { className: "actions" }, more, buttons));
}

function storyView(topic) {
  const heading = make("h1", { tabIndex: -1 }, "Loading…");
  const [brief, justIn, missedPart, latest, soFar] = [1, 2, 3, 4, 5].map(() => make("div", {}));
  const back = make("a", { className: "back", href: listAddress() }, "← All stories");
  const articles = articlesSection(topic);
  let title = "What is new";
  let shownTo = null; // the cursor after all that is on the page
  let isRead = false; // whether what the reader had missed has been
  let withdrawn = 0; // the story's sentences that were retracted or dropped, which must leave the page
  let listedTo = null; // the story's cursor when its articles were listed

  // What arrives out of sight is announced, and counts as read only once it has been on the screen.
  const cue = make("button", { className: "cue", hidden: true }, "Just in");
  cue.onclick = () => justIn.firstChild?.lastChild.scrollIntoView({ block: "center" });
  const watcher = new IntersectionObserver((entries) => {
    cue.hidden = entries.at(-1).isIntersecting;
    if (cue.hidden) watcher.disconnect();
    markSeen();
  });
  const markSeen = () => heading.isConnected && shownTo && isRead && cue.hidden && markRead(topic, shownTo);

  function describe(story) {
    const [first, last] = [when(story.first_time), when(story.last_published)];
    const merged = make("a", { href: linkTo(story.merged_into) }, "Read on there");
    if (heading.textContent !== spelledOut((title = headline(story)))) heading.replaceChildren(text(title));
    renew(
      brief,
      about(story, first && last && !first.isEqualNode(last) ? [first, " to ", last] : last),
      story.merged_into && make("p", { className: "notice" }, "This proved to be part of another story, whose news is shown here. ", merged, "."),
    );
    const shown = development(story, articles.times);
    renew(latest, shown && make("section", { className: "latest" }, make("h2", {}, "Latest development"), shown));
  }

  function missedSection(since, missed) {
    const done = make("button", { className: "more", hidden: isRead }, "Mark as read");
    const section = newsSection("Since you last looked", topic, since, missed, "Nothing new.", done);
    done.onclick = () => {
      [isRead, done.textContent, done.ariaDisabled] = [true, "Read", true];
      markSeen();
    };
    if (!isRead) back.onclick = whenRead(section, done.onclick);
    return section;
  }

  async function open(story) {
    const since = cursors().get(topic);
    const missed = since && (await readNews(topic, since, WORDS));
    const whole = await readNews(topic, null, WORDS);
    const isHeading = (event) => event.text === story.headline && event.doc_length > 1 && whole.sentences.length > 1;
    const all = { ...whole, sentences: whole.sentences.filter((event) => !isHeading(event)) };
    const isKnown = missed && !missed.gap;
    isRead = !isKnown || !(missed.sentences.length || missed.left_out);
    justIn.replaceChildren();
    watcher.disconnect();
    cue.hidden = true;
    const gap = make("p", { className: "notice" }, "The place that you had read to is no longer kept.");
    missedPart.replaceChildren(isKnown ? missedSection(since, missed) : missed ? gap : "");
    soFar.replaceChildren(newsSection("The story so far", topic, null, all, "It has told nothing yet."));
    shownTo = (isKnown ? missed : all).next;
  }

  async function follow(story) {
    const news = await readNews(topic, shownTo);
    if (news.gap) return open(story);
    if (news.sentences.length && !justIn.firstChild) justIn.append(make("section", {}, make("h2", {}, "Just in")));
    justIn.firstChild?.append(...news.sentences.map((event) => sentence(event, { isNew: true })));
    shownTo = news.next;
    if (!news.sentences.length) return;
    cue.hidden = false;
    watcher.disconnect();
    watcher.observe(justIn.firstChild.lastChild);
  }

  async function update() {
    try {
      const story = await readTopic(topic);
      if (!shownTo || story.withdrawn > withdrawn) await open(story);
      else if (story.merged_into || story.cursor !== shownTo) await follow(story);
      withdrawn = story.withdrawn;
      if (listedTo !== story.cursor) await articles.update();
      listedTo = story.cursor;
      describe(story);
      markSeen();
    } catch (error) {
      if (!["unknown-topic", "unknown-route", "invalid-parameter"].includes(error.cause)) throw error;
      [heading.textContent, title, shownTo, listedTo] = ["No such story", "No such story", null, null];
      cue.hidden = true;
      for (const part of [justIn, missedPart, latest, soFar]) part.replaceChildren();
      articles.clear();
      renew(brief, make("p", { className: "quiet" }, "It was forgotten or has expired, or nothing has been published to it."));
    }
  }

  const header = make("header", {}, back, heading, brief);
  return { title: () => title, heading, parts: [cue, header, justIn, missedPart, latest, soFar, articles.element], update };
}
