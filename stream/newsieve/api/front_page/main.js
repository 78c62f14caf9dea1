// Which view is shown, keeping it fresh, and saying so when that fails.

const REFRESH = 5_000; // milliseconds
const RETRY = 2_000;
const main = document.querySelector("main");
const signIn = document.getElementById("sign-in");
const search = document.getElementById("search");
const status = document.getElementById("status");
let stories = storiesView(""); // kept, so that going back finds it as it was
let view, timer, freshAt;
let listScroll = 0;
let left; // the address of the story that the list was left for

const listAddress = () => `#${searchOf({ q: stories.query })}`;

function say(words) {
  if (status.textContent !== words) status.textContent = words;
}

async function attempt(work) {
  try {
    await work();
    freshAt = new Date();
    signIn.hidden = !(main.hidden = false);
    say("");
  } catch (error) {
    if (error.cause === "unauthorized") {
      const isAsking = !signIn.hidden;
      signIn.hidden = !(main.hidden = true);
      if (!isAsking) document.getElementById("token").focus();
      return say(token ? "That token was not accepted." : "");
    }
    if (error instanceof Refusal && error.status !== 503) return say(`That did not work: ${error.message}.`);
    const age = freshAt ? ` This is the news as of ${freshAt.toLocaleTimeString([], { timeStyle: "short" })}.` : "";
    say(`Reconnecting…${age}`);
  }
}

// A view has one update under way at a time.
async function refresh() {
  const current = view;
  clearTimeout(timer);
  if (document.hidden) return;
  await (current.updating = Promise.resolve(current.updating).then(() => attempt(current.update)));
  if (current !== view) return;
  document.title = spelledOut(view.title());
  clearTimeout(timer);
  timer = setTimeout(refresh, status.textContent ? RETRY : REFRESH);
  offerFeeds();
}

// Only `serve` has any.
async function offerFeeds() {
  const link = document.getElementById("to-feeds");
  if (link.dataset.isAsked || main.hidden) return;
  const reply = await read("feeds").catch(() => null);
  if (reply) [link.hidden, link.dataset.isAsked] = [!reply.feeds.length, true];
}

function route() {
  const [asked, isFirst] = [new URLSearchParams(location.hash.slice(1)), !view];
  const [topic, query] = [asked.get("topic"), asked.get("q")?.trim() ?? ""];
  if (view === stories) [listScroll, left] = [scrollY, location.href];
  const isList = !topic && !asked.has("feeds");
  if (isList && query !== stories.query) [stories, listScroll] = [storiesView(query), 0];
  view = isList ? stories : topic ? storyView(topic) : feedsView();
  main.replaceChildren(...view.parts);
  main.className = topic ? "story" : "";
  const isTyping = search.contains(document.activeElement) && isList;
  if (search.q.value.trim() !== stories.query) search.q.value = stories.query;
  const link = isList && [...main.querySelectorAll("a")].find((each) => each.href === left);
  if (!isFirst && !isTyping) (link || view.heading).focus({ preventScroll: true });
  scrollTo(0, isList ? listScroll : 0);
  refresh();
}

signIn.onsubmit = (event) => {
  event.preventDefault();
  useToken(document.getElementById("token").value.trim());
  signIn.reset();
  refresh();
};
search.onsubmit = (event) => {
  event.preventDefault();
  location.hash = searchOf({ q: search.q.value.trim() });
};
search.q.oninput = () => !search.q.value && view === stories && search.requestSubmit();
history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("visibilitychange", refresh);
route();
