// Each topic's scores in order of arrival, as bars. A chart is drawn only while it is near the screen.

const MOST_BARS = 120;
const FEWEST_SLOTS = 10; // so that a short topic's bars are not slabs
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
  const means = [];
  for (let start = 0; start < scored.length; start += size) {
    const run = scored.slice(start, start + size);
    means.push(run.reduce((sum, { score }) => sum + score, 0) / run.length);
  }
  const slots = Math.max(means.length, FEWEST_SLOTS);

  const figure = element.firstChild.appendChild(document.createElement("figure"));
  const svg = shape(figure, "svg", {
    viewBox: `0 0 ${slots} 100`,
    preserveAspectRatio: "none",
    tabindex: 0,
    role: "slider",
    "aria-label": "Novelty over the stream. Enter goes to the sentence.",
    "aria-valuemin": 0,
    "aria-valuemax": means.length - 1,
  });
  const repeats = shape(svg, "path", { class: "bars-repeat" });
  const novel = shape(svg, "path", { class: "bars-new" });
  const level = shape(svg, "path", { class: "level" });
  const cursor = shape(svg, "rect", { class: "cursor", width: 1, height: 100 });
  figure.appendChild(document.createElement("figcaption")).textContent =
    `Novelty from first to last, a bar for ${size > 1 ? `the mean of every ${size} sentences` : "each sentence"}.` +
    " The dashed line is the threshold.";

  let chosen = 0;
  const choose = (bar) => {
    chosen = Math.min(Math.max(bar, 0), means.length - 1);
    cursor.setAttribute("x", chosen);
    svg.setAttribute("aria-valuenow", chosen);
    svg.setAttribute("aria-valuetext", `Sentence ${chosen * size + 1}: ${means[chosen].toFixed(2)}`);
  };
  const go = () => jump(scored[chosen * size].element.id, element);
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
    const bar = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: means.length }[event.key];
    if (event.altKey || event.metaKey || (bar === undefined && event.key !== "Enter")) return;
    event.preventDefault();
    if (bar === undefined) go();
    else choose(bar);
  };

  return (threshold) => {
    const bars = (isNew) =>
      means.map((mean, x) => (mean > threshold === isNew ? `M${x + 0.1} 100v-${Math.max(mean * 100, 3)}h.8V100z` : ""));
    novel.setAttribute("d", bars(true).join(""));
    repeats.setAttribute("d", bars(false).join(""));
    level.setAttribute("d", `M0 ${100 - threshold * 100}H${slots}`);
  };
}

function shape(parent, name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return parent.appendChild(element);
}
