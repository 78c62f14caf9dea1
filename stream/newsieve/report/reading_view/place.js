// Starting the page. After a reload, or on coming back, it has the reader's settings and place again.

const SAVED = `newsieve ${location.pathname}`;

function save() {
  const element = controls.getBoundingClientRect().top > 0 ? null : nextShown(firstOnScreen(), 1);
  store("sessionStorage", SAVED, {
    threshold: reset.disabled ? null : slider.valueAsNumber,
    onlyNew: onlyNew.checked,
    filter: filter?.value,
    isListOpen,
    place: element && [element.id, element.getBoundingClientRect().top],
    scroll: scrollY,
  });
}

function start() {
  const isAgain = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  const saved = isAgain ? stored("sessionStorage", SAVED) : null;
  onlyNew.checked = Boolean(saved?.onlyNew);
  isListOpen = Boolean(saved?.isListOpen);
  if (filter) filter.value = saved?.filter ?? "";
  listTopics();
  makeRoom();
  setThreshold(saved?.threshold ?? runThreshold, 0);
  if (!saved) return showTarget();
  const [id, top] = saved.place ?? [];
  const element = id && document.getElementById(id);
  if (element && !isShown(element)) unfold(element.parentElement, true);
  settle(() => (element ? align(element, top) : scrollTo(0, saved.scroll)), 8);
}

history.scrollRestoration = "manual"; // heights are estimates, so the browser's own would land elsewhere
addEventListener("pagehide", save);
start();
