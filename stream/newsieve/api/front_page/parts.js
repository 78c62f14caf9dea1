// The pieces that the views are made of. Other people's text gets in only through `text` and `origin`.

const ASSIGNED = /^story-[0-9a-f]{20}$/;
const SPELLED_OUT = /[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202d\u202e]/g; // as in escaping.py
const HEADLINE_CHARACTERS = 160;
const DAY = 86_400_000;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const spelledOut = (words) =>
  String(words).replace(SPELLED_OUT, (found) => `[U+${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}]`);
const text = (words, tag = "bdi") => make(tag, { dir: "auto" }, spelledOut(words));
const linkTo = (topic) => `#${new URLSearchParams({ topic })}`;

function clipped(words) {
  const characters = Array.from(words);
  return characters.slice(0, HEADLINE_CHARACTERS).join("") + (characters.length > HEADLINE_CHARACTERS ? "…" : "");
}

const headline = (story) => clipped(story.headline?.trim() || story.topic);
const webAddress = (url) => /^\s*https?:\/\//i.test(url) && URL.canParse(url) && new URL(url);

// The outlet, as a link if there is a web address.
function origin({ source, url }) {
  const address = webAddress(url);
  if (!address) return source && text(source);
  return make("a", { className: "origin", href: address, rel: "noreferrer" }, text(source ?? address.host));
}

// An article's `time`, in the reader's own zone. One with no zone is in UTC, and midnight is a bare date.
function when(time) {
  if (time === null || time === undefined) return null;
  const isEpoch = /^\s*\d{9,13}(\.\d*)?\s*$/.test(time);
  const isKnown = /^\d{4}-\d\d-\d\d|\d{4} \d\d:\d\d/.test(time);
  const zoned = String(time).replace(/^(\d{4}-\d\d-\d\d)[T ]([\d:.]+)$/, "$1T$2Z");
  const date = new Date(isEpoch ? time * (time < 1e11 ? 1000 : 1) : isKnown ? zoned : NaN);
  if (Number.isNaN(date.getTime())) return text(time);
  const style = date % DAY ? { timeStyle: "short" } : { timeZone: "UTC" };
  return make("time", { dateTime: date.toISOString() }, date.toLocaleString([], { dateStyle: "medium", ...style }));
}

function relative(time) {
  const minutes = Math.floor(Math.abs(Date.now() - time) / 60_000);
  if (minutes < 1) return time > Date.now() ? "in a moment" : "just now";
  const [hours, days] = [Math.floor(minutes / 60), Math.floor(minutes / 1440)];
  const span = minutes < 120 ? count(minutes, "minute") : hours < 48 ? count(hours, "hour") : count(days, "day");
  return time > Date.now() ? `in ${span}` : `${span} ago`;
}

// A story's age, or after a fortnight its date. A bare date has no hours to count.
function ago(story) {
  const time = timeOf(story);
  if (!story.last_active && !story.last_published) return null;
  const isBare = time % DAY === 0;
  if (Date.now() - time < 14 * DAY && !(isBare && Date.now() - time < 2 * DAY)) return relative(time);
  return new Date(time).toLocaleDateString([], { dateStyle: "medium", ...(isBare && { timeZone: "UTC" }) });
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

// "New" is only for what this reader has not read.
function verdict(kind, isNew) {
  const word = { update: "Update", denial: "Denial" }[kind] ?? (isNew && "New");
  return word && make("span", { className: "verdict" }, make("b", {}, word));
}

// A sentence event or a development.
function sentence(event, { isNew = false, runsOn = false, notes = [] }) {
  const changes = event.changes.map(({ from, to, counts }) =>
    make("li", {}, counts && [text(counts), ": "], make("del", {}, text(from)), " → ", make("ins", {}, text(to))),
  );
  return make(
    "div",
    { className: `sentence ${isNew ? "new " : ""}${["update", "denial"].includes(event.kind) ? `is-${event.kind}` : ""}` },
    verdict(event.kind, isNew),
    text(event.text, "p"),
    changes.length && make("ul", { className: "changes" }, changes),
    !runsOn && make("div", { className: "about" }, origin(event), when(event.time), notes),
  );
}

// If a later one has been superseded, what superseded it is the latest news, though it may have one source.
// A development's own `time` is that of the article which confirmed it, and not of the one that it quotes.
function development({ latest_development: event, superseded_by: later, lead }, articleTimes) {
  if (later || !event) return later && sentence(later, {});
  const others = event.sources.filter((source) => source !== event.source);
  const also = others.length && make("span", {}, event.source ? "also " : "", names(others.slice(0, 5), others.length));
  return sentence({ ...event, time: lead?.text === event.text ? lead.time : articleTimes.get(event.doc_id) }, { notes: [also] });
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
