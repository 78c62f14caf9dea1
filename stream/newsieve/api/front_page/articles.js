// Who reported a story.

const ARTICLES_AT_ONCE = 12;

// Each article that is no copy, with the copies of it and of those.
function folded(articles) {
  const groups = new Map(); // by `doc_id`
  const originals = [];
  for (const article of articles) {
    const original = article.duplicate_of && groups.get(article.duplicate_of);
    const group = original || { article, copies: [] };
    (original ? group.copies : originals).push(original ? article : group);
    groups.set(article.doc_id, group);
  }
  return originals;
}

function articleLine(article) {
  const address = webAddress(article.url);
  const name = text(clipped(article.headline ?? article.doc_id ?? "An article"));
  const added = article.novel_sentences
    ? `added ${article.novel_sentences} of its ${count(article.sentences, "sentence")}`
    : "added nothing";
  const outlet = article.source ?? (address ? address.host : article.outlet !== article.doc_id && article.outlet);
  return [
    address ? make("a", { className: "article", href: address, rel: "noreferrer" }, name) : make("span", { className: "article" }, name),
    make("p", { className: "about" }, outlet && make("b", {}, text(outlet)), when(article.published), make("span", {}, added)),
  ];
}

function articlesSection(topic) {
  const list = make("ol", { className: "articles" });
  const more = make("button", { className: "more", hidden: true }, "More articles");
  const element = make("section", { hidden: true }, make("h2", {}, "Who reported it"), list, more);
  const opened = new Set();
  const times = new Map(); // by `doc_id`
  let wanted = ARTICLES_AT_ONCE;
  more.onclick = () =>
    attempt(async () => {
      const first = list.children.length;
      wanted += 100;
      await update();
      if (list.children[first]) Object.assign(list.children[first], { tabIndex: -1 }).focus();
    });

  function item({ article, copies }) {
    const details = make(
      "details",
      { open: opened.has(article.doc_id) },
      make("summary", {}, `${count(copies.length, "copy", "copies")} of it`),
      make("ol", {}, copies.map((copy) => make("li", {}, articleLine(copy)))),
    );
    details.ontoggle = () => opened[details.open ? "add" : "delete"](article.doc_id);
    return make("li", {}, articleLine(article), copies.length && details);
  }

  async function update() {
    const articles = [];
    let cursor = "";
    while (cursor !== null && folded(articles).length <= wanted) {
      const page = await readTopic(topic, "/articles", { cursor, limit: 500 });
      articles.push(...page.articles);
      cursor = page.next;
    }
    for (const { doc_id, published } of articles) if (doc_id) times.set(doc_id, published);
    const groups = folded(articles);
    renew(list, groups.slice(0, wanted).map(item));
    [element.hidden, more.hidden] = [!groups.length, groups.length <= wanted];
  }

  function clear() {
    list.replaceChildren();
    element.hidden = true;
  }

  return { element, times, update, clear };
}
