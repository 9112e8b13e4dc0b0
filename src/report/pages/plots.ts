// Draws each chart of a page at the width that it has. Colours are the style sheet's, so they follow the theme.
import {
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
import { type Axis, COLOURS, type Drawing, type Estimate, type Point, type Series } from '../chart.js';

const LEAST_WIDTH = 240;
const ROW_HEIGHT = 30;
const LINE_HEIGHT = 14;
const LETTER_WIDTH = 7.5;
/** The least room between two labels of an axis. */
const LABEL_GAP = 6;
/** The room at the left of a chart that the label of its y axis takes. */
const Y_LABEL_WIDTH = 32;
const SERIES_DASHES = [undefined, '7 4', '2 3'];
const GUIDE_DASHES = ['5 4', '1.5 3'];
/** The width of a chart on paper, where two stand side by side. */
const PRINT_WIDTH = 320;

const tickText = (value: number): string => String(Number(value.toPrecision(12)));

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
  const stroke = `var(--series-${k % COLOURS})`;
  const strokeDasharray = SERIES_DASHES[Math.floor(k / COLOURS) % SERIES_DASHES.length];
  const curve = style === 'steps' ? 'step-after' : 'linear';
  if (style !== 'dots') return [line(points, { ...at, stroke, strokeDasharray, curve, strokeWidth: 2.25 })];
  const spans = points.filter((point) => typeof point[2] === 'number');
  return [
    ruleX(spans, { x: at.x, y1: (point) => point[2], y2: (point) => point[3], stroke, strokeOpacity: 0.6 }),
    line(points, { ...at, stroke, strokeDasharray, strokeWidth: 1.5 }),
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
    x: { ...scaleOf(x), label: null, tickPadding: 11 },
    y: scaleOf(y),
    marks: [...guides.flatMap(seriesMarks), ...others.flatMap(seriesMarks)],
  };
}

/** A name in lines of at most `letters`. It breaks after a space or an underscore where it can. */
const linesOf = (name: string, letters: number): string[] =>
  name.match(new RegExp(`.{1,${letters}}$|.{1,${letters - 1}}[ _]|.{1,${letters}}`, 'gsu')) ?? [''];

/** A line for each estimate. Names are never cut short: if one is long, each stands above its line. */
function rows(x: Axis, estimates: readonly Estimate[], bars: boolean, width: number): PlotOptions {
  const nameWidth = LETTER_WIDTH * Math.max(...estimates.map(({ name }) => name.length));
  const above = nameWidth > 0.4 * width;
  const letters = Math.floor((width - 36) / LETTER_WIDTH);
  let height = 0;
  const placed = estimates.map((estimate) => {
    const lines = linesOf(estimate.name, letters);
    height += above ? LINE_HEIGHT * lines.length + 28 : ROW_HEIGHT;
    return { ...estimate, label: lines.join('\n'), y: height - (above ? 14 : ROW_HEIGHT / 2) };
  });
  const colour = ({ marked }: Estimate): string => (bars || marked ? 'var(--series-0)' : 'var(--muted)');
  const name = { y: 'y', text: 'label', frameAnchor: 'left', fill: 'var(--ink)' } as const;
  return {
    height: height + 40,
    marginLeft: above ? 16 : nameWidth + 16,
    x: { ...scaleOf(x), label: null, ticks: 4, inset: bars ? 0 : 6 },
    y: { domain: [height, 0], axis: null },
    color: { type: 'identity' },
    marks: [
      text(
        placed,
        above
          ? { ...name, lineAnchor: 'bottom', dy: bars ? -12 : -9 }
          : { ...name, textAnchor: 'end', dx: -8 },
      ),
      above ? ruleY(placed, { y: ({ y }) => y + 14, stroke: 'var(--line)' }) : null,
      bars ? ruleY(placed, { y: 'y', x1: 0, x2: 'value', stroke: colour, strokeWidth: 14 }) : null,
      ruleY(
        placed.filter(({ interval }) => interval),
        { y: 'y', x1: (e) => e.interval[0], x2: (e) => e.interval[1], stroke: colour, strokeWidth: 2 },
      ),
      bars ? null : dot(placed, { y: 'y', x: 'value', fill: colour, stroke: 'var(--card)', r: 5.5 }),
    ],
  };
}

const tickLabels = (svg: Element, axis: 'x' | 'y'): SVGTextElement[] => [
  ...svg.querySelectorAll<SVGTextElement>(`[aria-label="${axis}-axis tick label"] text`),
];

/** Keeps every second label of the x axis, or every third, until no two run together. */
function thinLabels(svg: Element): void {
  const labels = tickLabels(svg, 'x').filter(({ textContent }) => textContent);
  const boxes = labels.map((label) => label.getBoundingClientRect());
  const collides = (step: number): boolean =>
    boxes.some((box, k) => k % step === 0 && k >= step && box.left - boxes[k - step].right < LABEL_GAP);
  let step = 1;
  while (collides(step)) step++;
  for (const [k, label] of labels.entries()) if (k % step > 0) label.remove();
}

function draw(holder: HTMLElement, width: number): void {
  const drawing: Drawing = JSON.parse(holder.dataset.drawing ?? '');
  const options: PlotOptions = {
    width,
    marginTop: 12,
    marginRight: 24,
    marginBottom: 28,
    style: { fontSize: '12px', fontFamily: 'inherit', overflow: 'visible' },
    ...('series' in drawing
      ? curves(drawing.x, drawing.y, drawing.series, width)
      : rows(drawing.x, drawing.estimates, drawing.bars ?? false, width)),
  };
  let svg = plot(options);
  // Long numbers on the y axis need a wider margin, and are known only once the chart is drawn.
  const letters = Math.max(0, ...tickLabels(svg, 'y').map(({ textContent }) => textContent.length));
  const marginLeft = Y_LABEL_WIDTH + LETTER_WIDTH * letters;
  if (letters > 4) svg = plot({ ...options, marginLeft });
  holder.replaceChildren(svg);
  thinLabels(svg);
  // The holder is the picture. Plot's names for its parts are on elements that may not have any.
  for (const part of svg.querySelectorAll('[aria-label]')) part.removeAttribute('aria-label');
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
