// The charts of docs/performance.md.
import { geometricMean } from './arena.js';
import { document, Plot } from './peers/plot.js';

const TICKS = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000];
const times = (value) => `${Number(value.toPrecision(value < 10 ? 2 : 3))}×`;

/** A row of times becomes one of speeds. */
function toPoint({ work, peer, measure, median, low, high }) {
  const label = `${work} · ${peer}`;
  if (measure !== 'time') return { label, median, low, high };
  return { label, median: 1 / median, low: 1 / high, high: 1 / low };
}

const STYLE = { background: 'white', color: '#1f2328', fontSize: '12px' };
const [BLUE, ORANGE, GREY] = ['#0b62a4', '#c2410c', '#57606a'];

function toSvg(chart) {
  chart.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  return `${chart.outerHTML}\n`;
}

/** Our speed over each other library's, with the range over the rounds. */
export function drawSpeeds(rows) {
  const points = rows.map(toPoint);
  const ends = [1, ...points.flatMap(({ low, high }) => [low, high])];
  const domain = [Math.min(...ends) / 1.3, Math.max(...ends) * 1.3];
  const colour = ({ median }) => (median >= 1 ? BLUE : ORANGE);
  const chart = Plot.plot({
    document,
    ariaLabel: 'Speed of extreme-logistic as a multiple of the speed of each peer',
    width: 980,
    height: 80 + 24 * points.length,
    marginLeft: 450,
    marginRight: 60,
    marginTop: 20,
    marginBottom: 50,
    style: STYLE,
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
  return toSvg(chart);
}

/** Each model's test loss against its time to fit, as geometric means over the arena's tables that all of them finish. */
export function drawAccuracyAndTime(cases) {
  const [[ours, catBoost], [, bagged], [quick, lightGbm]] = ['catboost', 'bagged', 'quick'].map(
    (peer) => cases.find(({ name }) => name === `arena-${peer}`).contestants,
  );
  const tables = Object.keys(catBoost.byTable);
  const mean = ({ byTable }, figure) => geometricMean(tables.map((table) => byTable[table][figure]));
  const points = [
    { ...ours, name: 'extreme-logistic' },
    { ...quick, name: 'extreme-logistic, quick' },
    ...[catBoost, bagged, lightGbm],
  ].map((model) => ({
    ...model,
    seconds: mean(model, 'seconds'),
    loss: mean(model, 'loss') / mean(catBoost, 'loss'),
  }));
  const [seconds, losses] = ['seconds', 'loss'].map((figure) => points.map((point) => point[figure]));
  const place = { x: 'seconds', y: 'loss', fill: ({ own }) => (own ? BLUE : GREY) };
  const chart = Plot.plot({
    document,
    ariaLabel: 'Test loss against the time to fit, for extreme-logistic, CatBoost and LightGBM',
    width: 720,
    height: 400,
    marginLeft: 55,
    marginTop: 40,
    marginBottom: 50,
    style: { ...STYLE, fontSize: '13px' },
    x: {
      type: 'log',
      domain: [Math.min(...seconds) / 2, Math.max(...seconds) * 2],
      ticks: TICKS.filter((tick) => tick >= Math.min(...seconds) / 2 && tick <= Math.max(...seconds) * 2),
      tickFormat: (value) => `${value} s`,
      grid: true,
      label: `Time to fit on one thread (geometric mean of ${tables.length} public tables)`,
      labelAnchor: 'center',
      labelArrow: 'none',
    },
    y: {
      domain: [Math.min(...losses) - 0.02, Math.max(...losses) + 0.03],
      ticks: 5,
      tickFormat: (value) => value.toFixed(2),
      grid: true,
      label: 'Test loss relative to CatBoost’s (lower is better)',
      labelArrow: 'none',
    },
    marks: [
      Plot.dot(points, { ...place, r: 6 }),
      Plot.text(points, { ...place, text: 'name', dy: -15, filter: ({ own }) => !own }),
      Plot.text(points, { ...place, text: 'name', dy: 15, filter: 'own' }),
    ],
  });
  return toSvg(chart);
}
