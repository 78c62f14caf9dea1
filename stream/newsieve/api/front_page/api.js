// Reading from the process that served the page.

const PATIENCE = 12_000; // milliseconds
let token = stored("sessionStorage", "newsieve-token");

const PREFIX = new URLSearchParams(location.search).get("prefix");
const KEPT_REPLIES = 30;
const replies = new Map(); // the latest, by address, so that a refresh downloads only what has changed

class Refusal extends Error {
  constructor(status, { cause, message }) {
    super(message, { cause });
    this.status = status;
  }
}

const searchOf = (parameters) => new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));

// Any other error means that nothing answered.
async function read(path, parameters = {}) {
  const address = `v1/${path}?${searchOf(parameters)}`;
  const known = replies.get(address);
  const response = await fetch(address, {
    headers: { ...(token && { Authorization: `Bearer ${token}` }), ...(known?.tag && { "If-None-Match": known.tag }) },
    signal: AbortSignal.timeout(PATIENCE),
  });
  const body = response.status === 304 ? known.body : await response.json();
  replies.delete(address);
  if (response.status >= 400) throw new Refusal(response.status, body.error);
  replies.set(address, { tag: response.headers.get("ETag"), body });
  if (replies.size > KEPT_REPLIES) replies.delete(replies.keys().next().value);
  return body;
}

function unlessGone(error) {
  if (error.cause !== "unknown-topic") throw error;
  return null;
}

const readTopic = (topic, rest = "", parameters = {}) => read(`topics/${encodeURIComponent(topic)}${rest}`, parameters);

// A cursor that newsieve cannot read counts as none.
async function readNews(topic, since, words) {
  try {
    return await readTopic(topic, "/new", { since, words });
  } catch (error) {
    if (!since || error.cause !== "invalid-parameter") throw error;
    return { ...(await readNews(topic, null, words)), gap: true };
  }
}

function useToken(given) {
  token = given;
  store("sessionStorage", "newsieve-token", given);
}
