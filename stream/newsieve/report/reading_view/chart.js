// Each topic's scores in order of arrival, as bars. A chart is drawn only while it is near the screen.

const MOST_BARS = 120;
const FEWEST_SLOTS = 10; // so that a short topic's bars are not slabs
const NARROWEST = 0.4; // of a bar, so that one new sentence among many still shows
const isNew = (sentence) => sentence.isNew;
const nearScreen = new Set();
const hasChart = ({ element, scored }) => scored.length && !element.matches(".single");
const charted = new Map(topics.filter(hasChart).map((topic) => [topic.element.firstChild, topic]));
let chartLevel = 0;

const chartWatcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const topic = charted.get(target);
      if (isIntersecting) nearScreen.add(topic);
      else nearScreen.delete(topic);
    }
    drawCharts(chartLevel);
  },
  { rootMargin: "100% 0px" },
);
for (const header of charted.keys()) chartWatcher.observe(header);

function drawCharts(threshold) {
  chartLevel = threshold;
  for (const topic of nearScreen) (topic.draw ??= makeChart(topic))(threshold);
}

function makeChart({ element, scored }) {
  const size = Math.ceil(scored.length / MOST_BARS);
  const runs = [];
  for (let start = 0; start < scored.length; start += size) runs.push(scored.slice(start, start + size));
  const slots = Math.max(runs.length, FEWEST_SLOTS);

  const figure = element.firstChild.appendChild(document.createElement("figure"));
  const svg = shape(figure, "svg", {
    viewBox: `0 0 ${slots} 100`,
    preserveAspectRatio: "none",
    tabindex: 0,
    role: "slider",
    "aria-label": "Novelty over the stream. Enter goes to the sentence.",
    "aria-valuemin": 0,
    "aria-valuemax": runs.length - 1,
  });
  const repeats = shape(svg, "path", { class: "bars-repeat" });
  const novel = shape(svg, "path", { class: "bars-new" });
  const level = shape(svg, "path", { class: "level" });
  const cursor = shape(svg, "rect", { class: "cursor", width: 1, height: 100 });
  figure.appendChild(document.createElement("figcaption")).textContent =
    (size > 1
      ? `A bar for every ${size} sentences, in order. Its new ones are green, and wider if more.`
      : "Novelty from first to last, a bar for each sentence.") + " The dashed line is the threshold.";

  let chosen = 0;
  const choose = (bar) => {
    chosen = Math.min(Math.max(bar, 0), runs.length - 1);
    const [run, first] = [runs[chosen], chosen * size + 1];
    cursor.setAttribute("x", chosen);
    svg.setAttribute("aria-valuenow", chosen);
    svg.setAttribute(
      "aria-valuetext",
      size > 1 ? `From sentence ${first}: ${tally(run)}` : `Sentence ${first}: ${run[0].score.toFixed(2)}`,
    );
  };
  // To the bar's first news. While only that is shown, a bar with none leads to the nearest that has some.
  const go = () => {
    const away = (sentence) => Math.abs(scored.indexOf(sentence) - (chosen + 0.5) * size + 0.5);
    const near = [scored.slice(chosen * size).find(isNew), scored.slice(0, chosen * size).findLast(isNew)];
    const nearest = onlyNew.checked && near.filter(Boolean).sort((one, other) => away(one) - away(other))[0];
    jump((runs[chosen].find(isNew) || nearest || runs[chosen][0]).element.id, element);
  };
  const point = (event) => {
    const { left, width } = svg.getBoundingClientRect();
    choose(Math.floor(((event.clientX - left) / width) * slots));
  };
  choose(0);
  svg.onpointermove = point;
  svg.onclick = (event) => {
    point(event);
    go();
  };
  svg.onkeydown = (event) => {
    const bar = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: runs.length }[event.key];
    if (event.altKey || event.metaKey || (bar === undefined && event.key !== "Enter")) return;
    event.preventDefault();
    if (bar === undefined) go();
    else choose(bar);
  };

  return (threshold) => {
    const [news, others] = [[], []];
    runs.forEach((run, x) => {
      const [its, rest] = [run.filter(isNew), run.filter((sentence) => !sentence.isNew)];
      if (its.length) news.push(bar(x, its, Math.max(its.length / run.length, NARROWEST)));
      if (rest.length) others.push(bar(x, rest, 1));
    });
    novel.setAttribute("d", news.join(""));
    repeats.setAttribute("d", others.join(""));
    choose(chosen);
    level.setAttribute("d", `M0 ${100 - threshold * 100}H${slots}`);
  };
}

function bar(x, some, share) {
  const mean = some.reduce((sum, { score }) => sum + score, 0) / some.length;
  return `M${x + 0.5 - 0.4 * share} 100v-${Math.max(mean * 100, 3)}h${0.8 * share}V100z`;
}

function shape(parent, name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return parent.appendChild(element);
}
