// Getting to a sentence, and staying there while the page changes around it.

const controls = document.getElementById("controls");

const where = document.getElementById("where");

// The first line that neither the controls nor the row below them can cover.
const clearTop = () => Math.max(controls.getBoundingClientRect().bottom + where.offsetHeight, 0);
const makeRoom = () =>
  document.documentElement.style.setProperty("--controls-height", `${controls.offsetHeight + where.offsetHeight + 4}px`);
new ResizeObserver(makeRoom).observe(controls);

// Blocks have an estimated height until they near the screen, so a long scroll lands a little off.
// `aim` runs again while they settle.
let settling = 0;
let isReturning = false; // to the reader's place, so that the scrolls are not theirs
function settle(aim, frames = 4) {
  cancelAnimationFrame(settling);
  isReturning = false;
  aim(!frames);
  if (frames) settling = requestAnimationFrame(() => settle(aim, frames - 1));
}

// A block that is off the screen may have the height that it had when it was empty, so it is laid out first.
function align(sentence, top) {
  sentence.closest(".block").style.contentVisibility = "visible";
  scrollBy(0, sentence.getBoundingClientRect().top - top);
}

function show(element, alignment) {
  heldUntil = 0;
  if (!isShown(element)) unfold(element.parentElement, true);
  if (!element.matches("a")) element.tabIndex = -1;
  element.focus({ preventScroll: true });
  settle(() => element.scrollIntoView({ block: alignment }));
}

function showTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (target) show(target, target.matches(".sentence, nav a") ? "center" : "start");
}

// Back then returns to `origin`, wherever the layout has moved it.
function jump(id, origin) {
  if (origin) history.replaceState(null, "", `#${origin.id}`);
  location.hash = id;
  showTarget();
}

addEventListener("hashchange", showTarget);
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  jump(link.hash.slice(1), link.closest(".sentence, .topic, nav a") ?? nextShown(firstOnScreen(innerHeight / 2), 1));
});

// The index of the first sentence below a line, or -1. It measures no block that is off screen.
function firstOnScreen(top = clearTop()) {
  const isBelow = ({ element }) => element.getBoundingClientRect().bottom > top;
  for (const topic of topics.slice(Math.max(topics.findIndex(isBelow), 0))) {
    for (const block of topic.blocks.filter(isBelow)) {
      const found = block.articles.flatMap((article) => article.sentences).find(isBelow);
      if (found) return sentences.indexOf(found);
    }
  }
  return -1;
}

function nextShown(index, direction) {
  while (sentences[index] && !isShown(sentences[index].element)) index += direction;
  return sentences[index]?.element;
}

// From the sentence that has the focus, unless the page has been scrolled away from it.
function step(direction) {
  const focused = document.activeElement.closest(".sentence");
  const box = focused && isShown(focused) && focused.getBoundingClientRect();
  const at = box && box.bottom > clearTop() && box.top < innerHeight ? sentences.findIndex(({ element }) => element === focused) : -1;
  const next = nextShown(at < 0 ? firstOnScreen() : at + direction, direction);
  if (next) show(next, "nearest");
}

// Tab goes from the bar to what is on the screen, and not to the top of the page.
controls.addEventListener("keydown", (event) => {
  const stops = [...controls.querySelectorAll("a, input, button:enabled")];
  const last = stops.findLast((stop) => stop.checkVisibility({ visibilityProperty: true }));
  if (event.key !== "Tab" || event.shiftKey || event.target !== last || controls.getBoundingClientRect().top > 0) return;
  const next = nextShown(firstOnScreen(), 1);
  if (!next || next.getBoundingClientRect().top > innerHeight) return;
  event.preventDefault();
  Object.assign(next, { tabIndex: -1 }).focus({ preventScroll: true });
});

// The sentence that the reader is at, and how far below the bar. Only the reader's own moves change it, so it
// outlasts a turn of the phone, and a threshold that hides everything.
let place = null;
let width = innerWidth;
let scrolledTo = null; // where the page's own last change left it
let heldUntil = 0; // blocks go on settling for a while after the slider has moved

function notePlace() {
  if (performance.now() < heldUntil) scrolledTo = scrollY;
  if (innerWidth !== width || isReturning || scrollY === scrolledTo) return;
  const isAtTop = controls.getBoundingClientRect().top > 0;
  const index = firstOnScreen();
  const element = nextShown(index, 1);
  if (element) place = isAtTop ? null : { index, below: element.getBoundingClientRect().top - clearTop() };
  scrolledTo = null;
}

function returnToPlace() {
  if (!place) return;
  const [anchor, below] = [nextShown(place.index, 1), place.below];
  settle((isLast) => {
    if (anchor) align(anchor, clearTop() + Math.max(below, 1 - anchor.offsetHeight));
    [scrolledTo, isReturning] = [scrollY, !isLast];
  }, 8);
}

function keepingPlace(change, hold) {
  notePlace();
  heldUntil = performance.now() + hold;
  change();
  returnToPlace();
}

addEventListener("scroll", notePlace, { passive: true });
for (const type of ["wheel", "touchmove"]) document.querySelector("main").addEventListener(type, () => (heldUntil = 0), { passive: true });
addEventListener("resize", () => {
  if (innerWidth === width) return; // only a phone's address bar has come or gone
  width = innerWidth;
  returnToPlace();
});
