// The page's sentences, and what a threshold makes of them. Only what changes is touched.

const sentences = [];
const topics = Array.from(document.querySelectorAll(".topic"), readTopic);
const contents = document.querySelectorAll("nav li .tally");
const onlyNew = document.getElementById("only-new");

function readTopic(element) {
  const first = sentences.length;
  const blocks = Array.from(element.querySelectorAll(".block"), (block) => ({
    element: block,
    articles: Array.from(block.querySelectorAll("article"), readArticle),
  }));
  const all = sentences.slice(first);
  return { element, blocks, all, scored: all.filter((sentence) => !sentence.isProbe) };
}

function readArticle(element) {
  const own = Array.from(element.querySelectorAll(".sentence"), (sentence) => ({
    element: sentence,
    score: Number(sentence.dataset.score),
    isNew: sentence.classList.contains("new"),
    isProbe: element.classList.contains("probe"),
  }));
  for (const sentence of own) sentences.push(sentence);
  return { element, sentences: own, repeats: 0, button: null };
}

function judge(threshold, onlyNew) {
  for (const sentence of sentences) {
    const isNew = sentence.score > threshold;
    if (isNew === sentence.isNew) continue;
    sentence.isNew = isNew;
    sentence.element.classList.toggle("new", isNew);
    const word = sentence.element.querySelector(".verdict b");
    [word.textContent, word.dataset.otherwise] = [word.dataset.otherwise, word.textContent];
  }
  topics.forEach((topic, number) => {
    const words = tally(topic.all);
    if (words !== topic.words) {
      topic.words = topic.element.querySelector(".tally").textContent = words;
      if (contents[number]) contents[number].textContent = words;
    }
    for (const block of topic.blocks) fold(block, onlyNew);
  });
  document.body.classList.toggle("only-new", onlyNew);
  document.getElementById("total").textContent = tally(sentences);
}

// Marks what "only what is new" hides, and tells the browser how tall the block will be.
function fold(block, onlyNew) {
  let rows = 0;
  for (const article of block.articles) {
    const repeats = onlyNew ? article.sentences.filter((sentence) => !sentence.isNew).length : 0;
    rows += article.sentences.length - repeats;
    if (repeats === article.repeats) continue;
    article.repeats = repeats;
    article.element.classList.toggle("all-repeats", repeats === article.sentences.length);
    article.element.classList.remove("unfolded");
    article.button?.remove();
    if (repeats && repeats < article.sentences.length) offerRepeats(article);
  }
  if (rows !== block.rows) block.element.style.setProperty("--rows", (block.rows = rows));
}

function offerRepeats(article) {
  const button = (article.button = document.createElement("button"));
  button.className = "unfold";
  const hasBoilerplate = article.element.querySelector(".is-boilerplate:not(.new)");
  button.dataset.repeats = count(article.repeats, hasBoilerplate ? "other sentence" : "repeat");
  button.onclick = () => unfold(article.element, !article.element.classList.contains("unfolded"));
  article.element.append(button);
  unfold(article.element, false);
}

// Shows or hides one article's repeats while only what is new is shown.
function unfold(article, isOpen) {
  article.classList.toggle("unfolded", isOpen);
  const button = article.querySelector(".unfold");
  if (!button) return;
  button.textContent = `${isOpen ? "Hide" : "Show"} ${button.dataset.repeats}`;
  button.setAttribute("aria-expanded", isOpen);
}

function isShown(element) {
  return !element.matches(".headline.new:not(:target), .only-new article:not(.unfolded) > .sentence:not(.new)");
}

// As `_tally` in html.py words it.
function tally(some) {
  let scored = 0;
  let novel = 0;
  for (const { isProbe, isNew } of some) {
    scored += !isProbe;
    novel += !isProbe && isNew;
  }
  const parts = scored ? [`${novel.toLocaleString("en")} of ${count(scored, "sentence")} new`] : [];
  if (some.length > scored) parts.push(count(some.length - scored, "probe"));
  return parts.join(", ");
}
