// Both plots take each row's outcome (0 or 1) and its predicted risk.
import * as Plot from '@observablehq/plot';

const byRisk = (actual, risk) => risk.map((p, row) => ({ p, y: actual[row] })).sort((a, b) => b.p - a.p);
const mean = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0) / rows.length;

/** The unit square, with its diagonal. */
function square(ariaLabel, x, y, marks) {
  const axis = { domain: [0, 1], ticks: 5, grid: true, labelAnchor: 'center', labelArrow: false };
  const diagonal = Plot.line([0, 1], { x: (v) => v, y: (v) => v, strokeDasharray: '4 4', opacity: 0.5 });
  const svg = Plot.plot({
    ariaLabel,
    width: 380,
    height: 360,
    marginLeft: 52,
    marginBottom: 48,
    style: { fontSize: '13px' },
    x: { ...axis, label: x, labelOffset: 42 },
    y: { ...axis, label: y },
    marks: [diagonal, ...marks],
  });
  // To a screen reader it is one picture.
  svg.setAttribute('role', 'img');
  for (const part of svg.querySelectorAll('[aria-label]')) part.removeAttribute('aria-label');
  return svg;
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
  // A thousand points draw the same curve as a million.
  const step = Math.ceil(points.length / 1000);
  const drawn = points.filter((_, at) => at % step === 0 || at === points.length - 1);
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
