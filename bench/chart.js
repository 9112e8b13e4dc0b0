// The chart of docs/performance.md: our speed over each other library's, with the range over the rounds.
import { document, Plot } from './peers/plot.js';

const TICKS = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000];
const times = (value) => `${Number(value.toPrecision(value < 10 ? 2 : 3))}×`;

/** A row of times becomes one of speeds. */
function toPoint({ work, peer, measure, median, low, high }) {
  const label = `${work} · ${peer}`;
  if (measure !== 'time') return { label, median, low, high };
  return { label, median: 1 / median, low: 1 / high, high: 1 / low };
}

export function drawChart(rows) {
  const points = rows.map(toPoint);
  const ends = [1, ...points.flatMap(({ low, high }) => [low, high])];
  const domain = [Math.min(...ends) / 1.3, Math.max(...ends) * 1.3];
  const colour = ({ median }) => (median >= 1 ? '#0b62a4' : '#c2410c');
  const chart = Plot.plot({
    document,
    ariaLabel: 'Speed of extreme-logistic as a multiple of the speed of each peer',
    width: 980,
    height: 80 + 24 * points.length,
    marginLeft: 450,
    marginRight: 60,
    marginTop: 20,
    marginBottom: 50,
    style: { background: 'white', color: '#1f2328', fontSize: '12px' },
    x: {
      type: 'log',
      domain,
      grid: true,
      ticks: TICKS.filter((tick) => tick >= domain[0] && tick <= domain[1]),
      tickFormat: times,
      label: 'Our speed over the peer’s. Dot: median. Line: range.',
      labelAnchor: 'center',
      labelArrow: 'none',
    },
    y: { domain: points.map(({ label }) => label), label: null, tickSize: 0, grid: true },
    marks: [
      Plot.ruleX([1]),
      Plot.ruleY(points, { x1: 'low', x2: 'high', y: 'label', stroke: colour, strokeWidth: 2 }),
      Plot.dot(points, { x: 'median', y: 'label', fill: colour, r: 4.5 }),
      Plot.text(points, {
        frameAnchor: 'right',
        y: 'label',
        text: ({ median }) => times(median),
        textAnchor: 'start',
        dx: 9,
        fill: colour,
      }),
    ],
  });
  chart.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  return `${chart.outerHTML}\n`;
}
