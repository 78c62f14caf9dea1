// Where the reader has read to: one cursor for each story, in this browser.

const MOST_CURSORS = 2000;

// Read each time, since another tab may have moved on.
function cursors() {
  const pairs = stored("localStorage", "newsieve-cursors");
  return new Map(Array.isArray(pairs) ? pairs.filter(Array.isArray) : []);
}

function markRead(topic, cursor) {
  const all = cursors();
  if (document.hidden || all.get(topic) === cursor) return;
  all.delete(topic);
  store("localStorage", "newsieve-cursors", [...all.set(topic, cursor)].slice(-MOST_CURSORS));
}
