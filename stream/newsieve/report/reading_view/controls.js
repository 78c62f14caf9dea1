// The slider, the switch and the keys.

const slider = document.getElementById("threshold");
const reset = document.getElementById("reset");
const runThreshold = Number(slider.defaultValue);

// The slider moves in hundredths, though the run's own threshold may lie between two of them.
function setThreshold(threshold, hold = 1000) {
  const isRound = Number(threshold.toFixed(2)) === threshold;
  slider.step = isRound ? "0.01" : "any";
  slider.value = threshold;
  document.getElementById("threshold-value").value = isRound ? threshold.toFixed(2) : threshold;
  reset.disabled = threshold === runThreshold;
  update(hold);
}

function update(hold) {
  const threshold = slider.valueAsNumber;
  keepingPlace(() => judge(threshold, onlyNew.checked), hold);
  drawCharts(threshold);
  sayWhere();
}

slider.oninput = () => setThreshold(Number(slider.valueAsNumber.toFixed(2)));
onlyNew.onchange = () => update(0);
reset.onclick = () => {
  slider.focus({ preventScroll: true });
  setThreshold(runThreshold);
};

const keys = new Map([
  ["j", () => step(1)],
  ["k", () => step(-1)],
  ["n", () => onlyNew.click()],
  ["t", () => slider.focus({ preventScroll: true })],
  ["f", () => filter?.focus()],
]);
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === filter || !keys.has(event.key)) return;
  event.preventDefault();
  keys.get(event.key)();
});

document.body.classList.toggle("live", sentences.length > 0);
