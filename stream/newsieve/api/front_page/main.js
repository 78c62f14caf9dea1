// Which view is shown, keeping it fresh, and saying so when that fails.

const REFRESH = 5_000; // milliseconds
const main = document.querySelector("main");
const signIn = document.getElementById("sign-in");
const stories = storiesView(); // kept, so that going back finds it as it was
let view, timer, freshAt;
let listScroll = 0;
let left; // the address of the story that the list was left for

function say(words) {
  const status = document.getElementById("status");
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
      signIn.hidden = !(main.hidden = true);
      return say(token ? "That token was not accepted." : "");
    }
    const cause = error instanceof Refusal ? ` (${error.message.split(";")[0]})` : "";
    const age = freshAt ? ` This is the news as of ${freshAt.toLocaleTimeString([], { timeStyle: "short" })}.` : "";
    say(`The worker is away${cause}.${age} Trying again.`);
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
  timer = setTimeout(refresh, REFRESH);
}

function route() {
  const [topic, isFirst] = [new URLSearchParams(location.hash.slice(1)).get("topic"), !view];
  if (view === stories) [listScroll, left] = [scrollY, location.href];
  view = topic ? storyView(topic) : stories;
  main.replaceChildren(...view.parts);
  const link = !topic && [...main.querySelectorAll("a")].find((each) => each.href === left);
  if (!isFirst) (link || view.heading).focus({ preventScroll: true });
  scrollTo(0, topic ? 0 : listScroll);
  refresh();
}

signIn.onsubmit = (event) => {
  event.preventDefault();
  useToken(document.getElementById("token").value.trim());
  signIn.reset();
  refresh();
};
addEventListener("hashchange", route);
addEventListener("visibilitychange", refresh);
route();
