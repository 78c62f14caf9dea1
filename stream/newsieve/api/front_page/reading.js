// Telling that a section has been read, and not only opened.

const GLANCE = 3_000; // milliseconds
const PER_WORD = 150;
const MOVES = ["scroll", "wheel", "touchmove", "keydown"];

// Its end must have come on the screen: by the reader's doing, or for as long as it takes to read.
function whenRead(section, done) {
  const stop = new AbortController();
  const words = section.textContent.split(/\s+/).length;
  const readyAt = Date.now() + GLANCE + PER_WORD * words;

  function check() {
    const isAtEnd = section.lastChild.getBoundingClientRect().top < innerHeight;
    if (!section.isConnected || (isAtEnd && !document.hidden)) {
      stop.abort();
      if (section.isConnected) done();
    }
  }

  function moved({ type, key }) {
    if (type === "scroll" ? scrollY > 0 : type !== "keydown" || [" ", "End", "PageDown", "ArrowDown"].includes(key)) check();
  }

  for (const type of MOVES) addEventListener(type, moved, { passive: true, signal: stop.signal });
  const timer = setInterval(() => Date.now() > readyAt && check(), 500);
  stop.signal.onabort = () => clearInterval(timer);
  return check; // for one who leaves by the page's own link
}
