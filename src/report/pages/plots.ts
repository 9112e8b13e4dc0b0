// Draws each chart of a page at the width that it has. Colours are the style sheet's, so they follow the theme.
import {
  barX,
  dot,
  line,
  type Markish,
  type PlotOptions,
  plot,
  ruleX,
  ruleY,
  type ScaleOptions,
  text,
} from '@observablehq/plot';
import type { Axis, Drawing, Estimate, Point, Series } from '../chart.js';

const LEAST_WIDTH = 240;
const ROW_HEIGHT = 30;
const LETTER_WIDTH = 7;
const GUIDE_DASHES = ['5 4', '1.5 3'];
/** The width of a chart on paper, where two stand side by side. */
const PRINT_WIDTH = 340;

const tickText = (value: number): string => String(Number(value.toPrecision(6)));

const scaleOf = ({ label, domain, percent, log }: Axis): ScaleOptions => ({
  label,
  domain,
  type: log ? 'log' : 'linear',
  nice: !domain && !log,
  grid: !log,
  ticks: log ? 4 : 5,
  tickSize: 0,
  tickPadding: 8,
  labelAnchor: 'center',
  labelArrow: 'none',
  tickFormat: percent ? (value: number) => `${tickText(100 * value)}%` : log ? '~g' : tickText,
});

function seriesMarks({ style, points }: Series, k: number): Markish[] {
  const at = { x: (point: Point) => point[0], y: (point: Point) => point[1] };
  if (style === 'guide')
    return [line(points, { ...at, stroke: 'var(--muted)', strokeDasharray: GUIDE_DASHES[k], clip: true })];
  const stroke = `var(--series-${k % 6})`;
  const curve = style === 'steps' ? 'step-after' : 'linear';
  if (style !== 'dots') return [line(points, { ...at, stroke, curve, strokeWidth: 2.25 })];
  const spans = points.filter((point) => typeof point[2] === 'number');
  return [
    ruleX(spans, { x: at.x, y1: (point) => point[2], y2: (point) => point[3], stroke, strokeOpacity: 0.6 }),
    line(points, { ...at, stroke, strokeWidth: 1.5 }),
    dot(points, { ...at, fill: stroke, stroke: 'var(--card)', r: 4.5 }),
  ];
}

function curves(x: Axis, y: Axis, series: readonly Series[], width: number): PlotOptions {
  const [guides, others] = [true, false].map((guide) =>
    series.filter(({ style }) => (style === 'guide') === guide),
  );
  return {
    height: Math.round(Math.min(340, 0.8 * width)),
    marginLeft: 66,
    x: scaleOf(x),
    y: scaleOf(y),
    marks: [...guides.flatMap(seriesMarks), ...others.flatMap(seriesMarks)],
  };
}

function rows(x: Axis, estimates: readonly Estimate[], bars: boolean, width: number): PlotOptions {
  const longest = Math.max(...estimates.map(({ name }) => name.length));
  const letters = Math.min(longest, Math.floor((0.42 * width) / LETTER_WIDTH));
  const label = ({ name }: Estimate): string =>
    name.length > letters ? `${name.slice(0, letters - 1)}…` : name;
  const y = (estimate: Estimate): number => estimates.indexOf(estimate);
  const colour = ({ marked }: Estimate): string => (bars || marked ? 'var(--series-0)' : 'var(--muted)');
  return {
    height: ROW_HEIGHT * estimates.length + 58,
    marginLeft: LETTER_WIDTH * letters + 20,
    x: { ...scaleOf(x), ticks: 3, inset: bars ? 0 : 6 },
    y: { type: 'band', axis: null, padding: 0.4 },
    color: { type: 'identity' },
    marks: [
      text(estimates, { y, text: label, frameAnchor: 'left', textAnchor: 'end', dx: -8, fill: 'var(--ink)' }),
      bars ? barX(estimates, { y, x: 'value', fill: colour, r: 2 }) : null,
      ruleY(
        estimates.filter(({ interval }) => interval),
        { y, x1: (e) => e.interval[0], x2: (e) => e.interval[1], stroke: colour, strokeWidth: 2 },
      ),
      bars ? null : dot(estimates, { y, x: 'value', fill: colour, stroke: 'var(--card)', r: 5.5 }),
    ],
  };
}

function draw(holder: HTMLElement, width: number): void {
  const drawing: Drawing = JSON.parse(holder.dataset.drawing ?? '');
  const svg = plot({
    width,
    marginTop: 12,
    marginRight: 20,
    marginBottom: 46,
    style: { fontSize: '12px', fontFamily: 'inherit', overflow: 'visible' },
    ...('series' in drawing
      ? curves(drawing.x, drawing.y, drawing.series, width)
      : rows(drawing.x, drawing.estimates, drawing.bars ?? false, width)),
  });
  // The holder is the picture. Plot's names for its parts are on elements that may not have any.
  for (const part of svg.querySelectorAll('[aria-label]')) part.removeAttribute('aria-label');
  holder.replaceChildren(svg);
}

const holders = [...document.querySelectorAll<HTMLElement>('.plot')];
const drawAll = (width?: number): void => {
  for (const holder of holders) draw(holder, width ?? Math.max(LEAST_WIDTH, holder.clientWidth));
};
let drawnWidth = innerWidth;
addEventListener('resize', () => {
  if (innerWidth !== drawnWidth && !matchMedia('print').matches) drawAll();
  drawnWidth = innerWidth;
});
addEventListener('beforeprint', () => drawAll(PRINT_WIDTH));
addEventListener('afterprint', () => drawAll());
drawAll();
