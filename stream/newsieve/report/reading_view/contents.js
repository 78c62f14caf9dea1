// The list of topics, and the row that names the one being read.

const LISTED_AT_FIRST = 12;
const nav = document.getElementById("topics");
const filter = document.getElementById("filter");
const items = [...document.querySelectorAll("nav li")];
let isListOpen = false;

// Each topic's name, and all that it says. They are read at the first search.
let texts;
function textsOf(topic) {
  const words = (selector) => plain(Array.from(topic.element.querySelectorAll(selector), (each) => each.textContent).join("\n"));
  return [words("h2"), words("h2, h3, .sentence:not(.is-boilerplate) > p")];
}

// Those that have the words in their names go first.
function listTopics() {
  if (!nav) return;
  const wanted = plain(filter.value).replaceAll('"', " ").split(/\s+/).filter(Boolean);
  const has = (part) => (_, at) => wanted.every((word) => (texts ??= topics.map(textsOf))[at][part].includes(word));
  const found = [...new Set([...items.filter(has(0)), ...items.filter(has(1))])];
  const list = nav.querySelector("ul");
  if (found.some((item, at) => list.children[at] !== item)) list.prepend(...found);
  const listed = new Set(isListOpen ? found : found.slice(0, LISTED_AT_FIRST));
  for (const item of items) item.hidden = !listed.has(item);
  const total = `${items.length.toLocaleString("en")} ${nav.dataset.plural}`;
  nav.querySelector("strong").textContent = listed.size < items.length ? `${listed.size} of ${total}` : total;
  const button = nav.querySelector("button");
  button.hidden = found.length <= LISTED_AT_FIRST;
  button.textContent = isListOpen ? "Show fewer" : `Show all ${found.length.toLocaleString("en")}`;
}

if (nav) {
  filter.oninput = listTopics;
  filter.onkeydown = (event) => {
    if (event.key === "Enter") nav.querySelector("li:not([hidden]) a")?.click();
  };
  nav.querySelector("button").onclick = () => {
    isListOpen = !isListOpen;
    listTopics();
  };
}

// The last article that told news, at the first sentence that did.
function latestOf(topic) {
  const isNews = ({ element, isNew }) => isNew && isShown(element) && !element.matches(".is-boilerplate");
  const weighs = (sentence) => isNews(sentence) && !sentence.element.matches(".slight");
  const last = topic.scored.findLast(weighs) ?? topic.scored.findLast(isNews);
  if (!last) return topic.element;
  const isBeside = (sentence) => sentence.element.parentElement === last.element.parentElement;
  return (topic.scored.find((sentence) => isBeside(sentence) && weighs(sentence)) ?? last).element;
}

// It names the topic that the reader has gone to, while that is in sight, and otherwise the one at the top.
function sayWhere() {
  const top = clearTop();
  const isBelow = ({ element }) => element.getBoundingClientRect().bottom > top + 8;
  const goal = document.activeElement.closest(".topic") && document.activeElement;
  const box = goal?.getBoundingClientRect();
  const isInSight = box && box.bottom > top + 8 && box.top < innerHeight;
  const topic = (isInSight ? topics.find(({ element }) => element.contains(goal)) : topics.find(isBelow)) ?? topics.at(-1);
  if (!topic) return;
  const isInside = topics[0].element.getBoundingClientRect().top < top + 8 || (isInSight && scrollY > 0);
  if (!where.classList.toggle("inside", Boolean(isInside))) return;
  where.querySelector("bdi").textContent = topic.element.querySelector("h2").textContent;
  document.getElementById("to-start").href = `#${topic.element.id}`;
  document.getElementById("to-latest").href = `#${latestOf(topic).id}`;
}

addEventListener("scroll", sayWhere, { passive: true });
document.querySelector("main").addEventListener("focusin", sayWhere);
