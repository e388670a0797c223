"use strict";
/* Puts points that move up and down on a section's plot, and keeps its figures current.
   `measure(heights, config)` gives each figure's text, each point's label, the height at which
   its stalk ends, and perhaps the two ends of a line to draw. */
function playground(section, measure) {
  const box = document.querySelector(`#${section} .playground`);
  const canvas = box.querySelector(".live .canvas");
  const config = JSON.parse(box.dataset.config);
  const { points, step, keyStep, limits: [lowest, highest], x, y } = config;
  const heights = points.map((point) => point.y);
  const KEYS = {
    ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1,
    PageUp: 5, PageDown: -5, Home: -Infinity, End: Infinity,
  };

  const percent = (value, [low, high]) => (100 * (value - low)) / (high - low);
  const withMinus = (text) => text.replace("-", "−");

  const svg = canvas.querySelector("svg");
  const fitted = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
  fitted.setAttribute("class", "fitted");

  const show = () => {
    const { figures, labels, feet, line } = measure(heights, config);
    const spoken = [];
    for (const output of box.querySelectorAll("output")) {
      output.value = withMinus(figures[output.dataset.figure]);
      output.nextElementSibling.hidden = points.every((point, row) => point.y === heights[row]);
      spoken.push(`${output.closest("div").firstElementChild.textContent} ${output.value}`);
    }
    if (line) {
      const { width, height } = svg.viewBox.baseVal;
      const [left, right] = line.map((end) => height * (1 - percent(end, y) / 100));
      fitted.setAttribute("d", `M0 ${left}L${width} ${right}`);
    }
    parts.forEach(({ stalk, handle }, row) => {
      const [foot, head] = [percent(feet[row], y), percent(heights[row], y)];
      const text = withMinus(labels[row]);
      stalk.style.bottom = `${Math.min(foot, head)}%`;
      stalk.style.height = `${Math.abs(head - foot)}%`;
      handle.style.bottom = `${head}%`;
      handle.dataset.value = text;
      handle.setAttribute("aria-valuenow", heights[row]);
      handle.setAttribute("aria-valuetext", `${text}. ${spoken.join(", ")}`);
    });
  };

  const move = (row, height) => {
    heights[row] = Math.min(Math.max(height, lowest), highest);
    show();
  };

  const add = (className, point) => {
    const part = canvas.appendChild(document.createElement("div"));
    part.className = className;
    part.style.left = `${percent(point.x, x)}%`;
    return part;
  };

  const parts = points.map((point, row) => {
    const [stalk, handle] = [add("stalk", point), add("handle", point)];
    const attributes = {
      tabindex: 0,
      role: "slider",
      "aria-label": point.name,
      "aria-orientation": "vertical",
      "aria-valuemin": lowest,
      "aria-valuemax": highest,
    };
    for (const [name, value] of Object.entries(attributes)) handle.setAttribute(name, value);
    handle.onpointerdown = (grab) => {
      // The point moves by as much as the pointer does, wherever it was grabbed.
      const grabbedAt = heights[row];
      handle.setPointerCapture(grab.pointerId);
      handle.onpointermove = (event) => {
        if (!handle.hasPointerCapture(event.pointerId)) return;
        const rise = ((grab.pageY - event.pageY) / canvas.clientHeight) * (y[1] - y[0]);
        move(row, grabbedAt + Math.round(rise / step) * step);
      };
    };
    handle.onkeydown = (event) => {
      if (!(event.key in KEYS) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      move(row, heights[row] + keyStep * KEYS[event.key]);
    };
    return { stalk, handle };
  });

  box.querySelector("button").onclick = () => points.forEach((point, row) => move(row, point.y));
  for (const part of box.querySelectorAll(".live, .still")) part.hidden = !part.hidden;
  show();
}

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const signed = (value) => (value > 0 ? "+" : "") + value;

function rSquared(actual, residuals) {
  const centre = mean(actual);
  const variance = mean(actual.map((value) => (value - centre) ** 2));
  return variance ? (1 - mean(residuals.map((miss) => miss ** 2)) / variance).toFixed(2) : "undefined";
}

playground("drag", (residuals, { points }) => {
  const sizes = residuals.map(Math.abs).sort((a, b) => a - b);
  const middle = (sizes.length - 1) / 2;
  const figures = {
    mae: mean(sizes).toFixed(2),
    rmse: Math.sqrt(mean(sizes.map((size) => size ** 2))).toFixed(2),
    medae: mean([sizes[Math.floor(middle)], sizes[Math.ceil(middle)]]).toFixed(2),
    r2: rSquared(residuals.map((residual, row) => points[row].x + residual), residuals),
  };
  return { figures, labels: residuals.map(signed), feet: residuals.map(() => 0) };
});

playground("leverage", (prices, { points, others, x }) => {
  const areas = [...points.map((point) => point.x), ...others.x];
  const actual = [...prices, ...others.y];
  const [meanArea, meanPrice] = [mean(areas), mean(actual)];
  const slope =
    mean(areas.map((area, row) => (area - meanArea) * actual[row])) /
    mean(areas.map((area) => (area - meanArea) ** 2));
  const predict = (area) => meanPrice + slope * (area - meanArea);
  const residuals = areas.map((area, row) => actual[row] - predict(area));
  const figures = {
    slope: slope.toFixed(2),
    r2: rSquared(actual, residuals),
    usual: signed(Math.round(residuals[0])),
    far: signed(Math.round(residuals[1])),
  };
  const labels = prices.map((price, row) => {
    const change = price - points[row].y;
    return change ? `${price} (${signed(change)})` : String(price);
  });
  return { figures, labels, feet: areas.map(predict), line: x.map(predict) };
});
