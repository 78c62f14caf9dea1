// The list of topics, and the row that names the one being read.

const LISTED_AT_FIRST = 12;
const nav = document.getElementById("topics");
const filter = document.getElementById("filter");
let isListOpen = false;

function listTopics() {
  if (!nav) return;
  const plain = (words) => words.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const wanted = plain(filter.value).split(/\s+/);
  const items = [...nav.querySelectorAll("li")];
  const found = items.filter((item) => wanted.every((word) => plain(item.querySelector("bdi").textContent).includes(word)));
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

// Once a topic's own heading has scrolled out of sight.
function sayWhere() {
  const line = clearTop() + 8;
  const topic = topics.find(({ element }) => element.getBoundingClientRect().bottom > line) ?? topics.at(-1);
  const name = topic?.element.querySelector("h2");
  // The last topics cannot be scrolled to the top, so a link to one stops short of it.
  const chosen = document.querySelector(".topic:focus")?.getBoundingClientRect().top;
  const isShort = chosen > clearTop() && chosen < innerHeight;
  if (!where.classList.toggle("inside", !isShort && name?.getBoundingClientRect().top < clearTop() - 8)) return;
  const latest = topic.scored.findLast(({ element }) => isShown(element)) ?? topic.all.at(-1);
  where.querySelector("bdi").textContent = name.textContent;
  document.getElementById("to-start").href = `#${topic.element.id}`;
  document.getElementById("to-latest").href = `#${latest.element.id}`;
}

addEventListener("scroll", sayWhere, { passive: true });
