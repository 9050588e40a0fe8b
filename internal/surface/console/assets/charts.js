// @ts-check
// Draws each element that has a data-chart with uPlot. view/chart.go writes that JSON.
"use strict";

/**
 * @typedef {{label: string, style: string, colour: string, times: number[], values: (number | null)[]}} Series
 * @typedef {{format: "number" | "percent", unit?: string, series: Series[]}} Chart
 */

(() => {
  /** @type {any} */
  const uPlot = Reflect.get(window, "uPlot");
  const candleParts = ["open", "high", "low", "close"];
  const secondsPerDay = 86400;
  /** @type {Map<HTMLElement, any>} */
  const plots = new Map();

  /**
   * Returns one of the style sheet's colours as a canvas takes it.
   * @param {string} name
   */
  function colourOf(name, opacity = 1) {
    const probe = document.body.appendChild(document.createElement("i"));
    probe.style.color = `color-mix(in srgb, var(--${name}) ${100 * opacity}%, transparent)`;
    const { color } = getComputedStyle(probe);
    probe.remove();
    return color;
  }

  /**
   * @param {Chart} chart
   * @param {number} value
   * @param {Intl.NumberFormatOptions} digits
   */
  function write(chart, value, digits) {
    return value.toLocaleString("en-US", { style: chart.format === "percent" ? "percent" : "decimal", ...digits }).replace("-", "−");
  }

  /**
   * Draws what is not a line: candles, and a triangle at each order. Each order is drawn, though several share a time.
   * @param {any} plot
   * @param {Series[]} series
   * @param {Record<string, string>} colours
   */
  function drawMarks(plot, series, colours) {
    const { ctx, bbox } = plot;
    /** @type {(value: number | null, scale: string) => number} */
    const at = (value, scale) => Math.round(plot.valToPos(value, scale, true));
    ctx.save();
    ctx.clip(new Path2D(`M${bbox.left} ${bbox.top}h${bbox.width}v${bbox.height}h${-bbox.width}z`));
    for (const marks of series.filter(({ style }) => style === "buy" || style === "sell")) {
      const size = (marks.style === "buy" ? 4.5 : -4.5) * devicePixelRatio;
      ctx.fillStyle = colours[marks.colour];
      marks.times.forEach((time, i) => ctx.fill(new Path2D(`M${at(time, "x")} ${at(marks.values[i], "y")}l${size} ${1.7 * size}h${-2 * size}z`)));
    }
    if (series[0].style === "open") {
      const [open, high, low, close] = series.map(({ values }) => values);
      const { times } = series[0];
      const gap = Math.min(...times.slice(1).map((time, i) => plot.valToPos(time, "x", true) - plot.valToPos(times[i], "x", true)));
      const half = Math.floor(Math.min(6 * devicePixelRatio, 0.38 * gap));
      times.forEach((time, i) => {
        const [x, from, to] = [at(time, "x"), at(open[i], "y"), at(close[i], "y")];
        ctx.fillStyle = to <= from ? colours.gain : colours.loss;
        ctx.fillRect(x, at(high[i], "y"), 1, at(low[i], "y") - at(high[i], "y") + 1);
        ctx.fillRect(x - half, Math.min(from, to), 2 * half + 1, Math.abs(to - from) + 1);
      });
    }
    ctx.restore();
  }

  /**
   * @param {Chart} chart
   * @param {Series} series
   */
  function seriesOptions(chart, { label, style, colour }) {
    const isLine = ["line", "area"].includes(style);
    return {
      label, spanGaps: true, stroke: colourOf(colour), width: style === "line" && colour !== "muted" ? 1.75 : 1.1,
      fill: style === "area" ? colourOf(colour, 0.16) : undefined,
      paths: isLine ? undefined : () => null,
      points: { show: false },
      /** @type {(plot: any, value: number | null) => string} */
      value: (_, value) => value == null ? "–"
        : `${write(chart, value, chart.format === "number" && Math.abs(value) < 1 ? { maximumSignificantDigits: 4 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 })} ${chart.unit ?? ""}`,
    };
  }

  /** @param {HTMLElement} element */
  function draw(element) {
    /** @type {Chart} */
    const chart = JSON.parse(element.dataset.chart ?? "");
    const data = uPlot.join(chart.series.map(({ times, values }) => [times, values]));
    const daily = data[0].every((/** @type {number} */ time) => time % secondsPerDay === 0);
    const isCandles = candleParts.includes(chart.series[0].style);
    const colours = { gain: colourOf("gain"), loss: colourOf("loss") };
    const axis = { stroke: colourOf("quiet"), font: `11px ${getComputedStyle(element).fontFamily}`, ticks: { show: false } };
    const margin = isCandles ? (data[0].at(-1) - data[0][0]) / data[0].length : 0;
    return new uPlot({
      ...sizeOf(element),
      // Times are already on the market's clock, so the viewer's own zone must not move them.
      /** @type {(seconds: number) => Date} */
      tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
      cursor: { y: false, points: { show: !isCandles && undefined }, sync: { key: "page" } },
      legend: { markers: { show: !isCandles, width: 0, fill: (/** @type {any} */ _, /** @type {number} */ i) => colourOf(chart.series[i - 1].colour) } },
      scales: { x: { range: (/** @type {any} */ _, /** @type {number} */ min, /** @type {number} */ max) => [min - margin, max + margin] } },
      axes: [
        { ...axis, size: 26, space: 80, grid: { show: false }, values: [
          [secondsPerDay * 365, "{YYYY}"], [secondsPerDay * 28, "{MMM} ’{YY}"], [secondsPerDay, "{D} {MMM}"], [1, "{D} {MMM} {HH}:{mm}"],
        ].map((rule) => [...rule, null, null, null, null, null, null, 1]) },
        { ...axis, size: 58, space: 34, grid: { stroke: colourOf("rule"), width: 1 },
          /** @type {(plot: any, ticks: number[]) => string[]} */
          values: (_, ticks) => ticks.map((tick) => write(chart, tick, { notation: chart.format === "number" ? "compact" : "standard", maximumSignificantDigits: 5 })) },
      ],
      series: [{ label: "Date", value: daily ? "{D} {MMM} {YYYY}" : "{D} {MMM} {YYYY} {HH}:{mm}" }, ...chart.series.map((series) => seriesOptions(chart, series))],
      hooks: {
        draw: [(/** @type {any} */ plot) => drawMarks(plot, chart.series, colours)],
        // With the pointer away, the legend gives the last values.
        setCursor: [(/** @type {any} */ plot) => plot.cursor.idx == null && plot.setLegend({ idx: data[0].length - 1 }, false)],
        ready: [(/** @type {any} */ plot) => plot.setLegend({ idx: data[0].length - 1 }, false)],
      },
    }, data, element);
  }

  /** @param {HTMLElement} element */
  const sizeOf = (element) => ({ width: element.clientWidth, height: parseInt(getComputedStyle(element).getPropertyValue("--plot")) });

  const sizes = new ResizeObserver((entries) => requestAnimationFrame(() => {
    for (const { target } of entries) {
      if (target instanceof HTMLElement && plots.get(target)?.width !== target.clientWidth) plots.get(target)?.setSize(sizeOf(target));
    }
  }));

  /** @param {boolean} anew Whether charts that are already drawn are drawn again, in another theme's colours. */
  function drawAll(anew) {
    for (const [element, plot] of plots) {
      if (!anew && element.isConnected) continue;
      plot.destroy();
      plots.delete(element);
      sizes.unobserve(element);
    }
    for (const element of document.querySelectorAll("[data-chart]")) {
      if (!(element instanceof HTMLElement) || plots.has(element)) continue;
      plots.set(element, draw(element));
      sizes.observe(element);
    }
  }

  // The other script notes each region as it was served, so drawing waits until it has.
  document.addEventListener("DOMContentLoaded", () => drawAll(false));
  document.addEventListener("assay:changed", () => drawAll(false));
  document.addEventListener("assay:theme", () => drawAll(true));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawAll(true));
})();
