// The plots take each row's outcome, and either its predicted risk (the outcome is then 0 or 1) or its predicted number.
import * as Plot from '@observablehq/plot';

const byRisk = (actual, risk) => risk.map((p, row) => ({ p, y: actual[row] })).sort((a, b) => b.p - a.p);
const mean = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0) / rows.length;

/** `x` and `y` are the scales, with their labels. */
function chart(ariaLabel, x, y, marks) {
  const axis = { ticks: 5, grid: true, labelAnchor: 'center', labelArrow: false };
  const svg = Plot.plot({
    ariaLabel,
    width: 380,
    height: 360,
    marginLeft: 64,
    marginBottom: 48,
    style: { fontSize: '13px' },
    x: { ...axis, ...x, labelOffset: 42 },
    y: { ...axis, ...y },
    marks,
  });
  // To a screen reader it is one picture.
  svg.setAttribute('role', 'img');
  for (const part of svg.querySelectorAll('[aria-label]')) part.removeAttribute('aria-label');
  return svg;
}

/** A chart with the same scale on both axes, and its diagonal. */
function square(ariaLabel, x, y, marks, scale = { domain: [0, 1] }) {
  const diagonal = Plot.line(scale.domain, {
    x: (v) => v,
    y: (v) => v,
    strokeDasharray: '4 4',
    opacity: 0.5,
  });
  return chart(ariaLabel, { ...scale, label: x }, { ...scale, label: y }, [diagonal, ...marks]);
}

/** About a thousand evenly spaced points, which draw the same picture as a million. */
function thinned(points) {
  const step = Math.ceil(points.length / 1000);
  return points.filter((_, at) => at % step === 0 || at === points.length - 1);
}

export function rocPlot({ actual, risk }) {
  const rows = byRisk(actual, risk);
  const events = rows.filter(({ y }) => y).length;
  const points = [[0, 0]];
  let found = 0;
  rows.forEach(({ p, y }, at) => {
    found += y;
    // Rows of equal risk make one step.
    if (p !== rows[at + 1]?.p) points.push([(at + 1 - found) / (rows.length - events), found / events]);
  });
  const drawn = thinned(points);
  return square('ROC curve', '1 − specificity', 'Sensitivity', [
    Plot.areaY(drawn, { x: '0', y1: 0, y2: '1', fill: 'var(--accent)', opacity: 0.1 }),
    Plot.line(drawn, { stroke: 'var(--accent)', strokeWidth: 2.5, className: 'curve' }),
  ]);
}

export function calibrationPlot({ actual, risk }) {
  const rows = byRisk(actual, risk);
  const groups = [];
  rows.forEach((row, at) => {
    // A new group starts at each tenth of the rows, but never among rows of equal risk.
    if (10 * at >= groups.length * rows.length && row.p !== rows[at - 1]?.p) groups.push([]);
    groups.at(-1).push(row);
  });
  const points = groups.map((group) => [mean(group, 'p'), mean(group, 'y')]);
  return square('Calibration plot', 'Predicted risk', 'Observed share', [
    Plot.line(points, { stroke: 'var(--accent)' }),
    Plot.dot(points, { fill: 'var(--accent)', stroke: 'var(--card)', r: 5 }),
  ]);
}

/** Writes 1,500,000 as 1.5M, so that it fits beside the axis, and leaves a year such as 2024 whole. */
const tickFormat = (value) =>
  value.toLocaleString('en', {
    notation: Math.abs(value) < 1e4 ? 'standard' : 'compact',
    maximumSignificantDigits: 5,
    useGrouping: false,
  });

export function predictionPlot({ actual, predicted }) {
  const points = thinned(predicted.map((value, row) => [value, actual[row]]));
  const domain = [Math.min(...points.flat()), Math.max(...points.flat())];
  const dots = Plot.dot(points, { fill: 'var(--accent)', fillOpacity: 0.5, r: 2.5 });
  return square('Observed against predicted', 'Predicted', 'Observed', [dots], {
    domain,
    tickFormat,
    inset: 6,
  });
}

export function errorPlot({ actual, predicted }) {
  const errors = predicted.map((value, row) => value - actual[row]);
  return chart(
    'Histogram of the errors',
    { label: 'Predicted − observed', tickFormat },
    { label: 'Rows', tickFormat },
    [
      Plot.rectY(errors, Plot.binX({ y: 'count' }, { thresholds: 25, fill: 'var(--accent)' })),
      Plot.ruleX([0], { strokeDasharray: '4 4', opacity: 0.5 }),
    ],
  );
}
