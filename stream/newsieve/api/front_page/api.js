// Reading from the worker that served the page.

const PATIENCE = 12_000; // milliseconds
let token = stored("sessionStorage", "newsieve-token");

class Refusal extends Error {
  constructor({ cause, message }) {
    super(message);
    this.cause = cause;
  }
}

// Any other error means that no worker answered.
async function read(path, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  const response = await fetch(`v1/${path}?${query}`, {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    signal: AbortSignal.timeout(PATIENCE),
  });
  const body = await response.json();
  if (!response.ok) throw new Refusal(body.error);
  return body;
}

const readTopic = (topic, rest = "", parameters = {}) => read(`topics/${encodeURIComponent(topic)}${rest}`, parameters);

// A cursor that the worker cannot read counts as none.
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
