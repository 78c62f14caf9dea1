// The pieces that both views are made of. Other people's text gets in only through `text` and `origin`.

const ASSIGNED = /^story-[0-9a-f]{20}$/;
const SPELLED_OUT = /[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202d\u202e]/g; // as in html.py
const HEADLINE_CHARACTERS = 160;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const spelledOut = (words) =>
  String(words).replace(SPELLED_OUT, (found) => `[U+${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}]`);
const text = (words, tag = "bdi") => make(tag, { dir: "auto" }, spelledOut(words));
const linkTo = (topic) => `#${new URLSearchParams({ topic })}`;

function headline({ topic, headline }) {
  const characters = Array.from(headline?.trim() || topic);
  return characters.slice(0, HEADLINE_CHARACTERS).join("") + (characters.length > HEADLINE_CHARACTERS ? "…" : "");
}

// The outlet, as a link if there is a web address.
function origin({ source, url }) {
  const address = /^\s*https?:\/\//i.test(url) && URL.canParse(url) && new URL(url);
  if (!address) return source && text(source);
  return make("a", { className: "origin", href: address, rel: "noreferrer" }, text(source ?? address.host));
}

// An article's `time`, in the reader's own zone. One with no zone is in UTC, and midnight is a bare date.
function when(time) {
  if (time === null) return null;
  const isEpoch = /^\s*\d{9,13}(\.\d*)?\s*$/.test(time);
  const isKnown = /^\d{4}-\d\d-\d\d|\d{4} \d\d:\d\d/.test(time);
  const zoned = String(time).replace(/^(\d{4}-\d\d-\d\d)[T ]([\d:.]+)$/, "$1T$2Z");
  const date = new Date(isEpoch ? time * (time < 1e11 ? 1000 : 1) : isKnown ? zoned : NaN);
  if (Number.isNaN(date.getTime())) return text(time);
  const style = date % 86_400_000 ? { timeStyle: "short" } : { timeZone: "UTC" };
  return make("time", { dateTime: date.toISOString() }, date.toLocaleString([], { dateStyle: "medium", ...style }));
}

function ago(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (!(minutes >= 1)) return time && "just now";
  if (minutes < 120) return `${count(minutes, "minute")} ago`;
  return `${minutes < 2880 ? count(Math.floor(minutes / 60), "hour") : count(Math.floor(minutes / 1440), "day")} ago`;
}

function names(sources, total = sources.length) {
  const listed = sources.flatMap((source, place) => [place ? ", " : "", text(source)]);
  return [...listed, total > sources.length && ` and ${total - sources.length} more`];
}

function about(story, ...more) {
  const size = story.articles ? count(story.articles, "article") : count(story.sentences, "sentence");
  return make(
    "p",
    { className: "about" },
    make("span", { className: "reach" }, size),
    story.source_count && make("span", { className: "sources" }, names(story.sources, story.source_count)),
    !ASSIGNED.test(story.topic) && text(story.topic),
    more.map((part) => part && make("span", {}, part)),
  );
}

// A sentence event or a development, as the reading view shows one.
function sentence(event, word, ...notes) {
  const kind = ["update", "denial"].includes(event.kind) ? event.kind : "new";
  const changes = event.changes.map(({ from, to, counts }) =>
    make("li", {}, counts && [text(counts), ": "], make("del", {}, text(from)), " → ", make("ins", {}, text(to))),
  );
  return make(
    "div",
    { className: `sentence new is-${kind}` },
    make("span", { className: "verdict" }, make("b", {}, word ?? kind[0].toUpperCase() + kind.slice(1))),
    text(event.text, "p"),
    changes.length && make("ul", { className: "changes" }, changes),
    make("div", { className: "about" }, origin(event), notes, when(event.time)),
  );
}

// If a later one has been superseded, what superseded it is the latest news, though it may have one source.
function development({ latest_development: event, superseded_by: later }) {
  if (later || !event) return later ? [sentence(later)] : [];
  const others = event.sources.filter((source) => source !== event.source);
  const also = event.source && others.length && make("span", {}, "also ", names(others));
  return [sentence(event, count(event.sources.length, "source"), also)];
}

// Keeps the children that have not changed, and with them the reader's focus and selection.
function renew(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.href;
  const old = [...parent.children];
  const wanted = children.flat().filter(Boolean).map((child) => {
    const same = old.findIndex((each) => each.isEqualNode(child));
    return same < 0 ? child : old.splice(same, 1)[0];
  });
  for (const child of old) child.remove();
  wanted.forEach((child, place) => parent.children[place] === child || parent.insertBefore(child, parent.children[place] ?? null));
  if (focused && document.activeElement === document.body) {
    [...parent.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
  }
}
