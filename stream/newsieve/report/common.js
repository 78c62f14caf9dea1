// What the reading view and the front page share.

function count(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

// Storage may be forbidden or full.
function stored(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return null;
  }
}

function store(storage, key, value) {
  try {
    window[storage].setItem(key, JSON.stringify(value));
  } catch {
    // The page works without.
  }
}

// For comparing what a reader types with what was printed.
function plain(words) {
  return words.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’ʼ`´]/g, "'").replace(/[“”„]/g, '"').replace(/[‐-―]/g, "-").replace(/(?<=\d)[.,](?=\d{3}\b)/g, "").toLowerCase();
}
