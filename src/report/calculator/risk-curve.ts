// A hazard model's risk over time, for each cause. It is drawn here because the plotting library would double the page's size.
import type { Model } from '../../api/types.js';
import type { Cell } from '../../data/table.js';
import { sum } from '../../linalg/matrix.js';
import { riskText } from '../format.js';
import { element, svgElement } from './dom.js';
import { plain } from './fields.js';
import type { CalculatorData, Result } from './results.js';

const [WIDTH, HEIGHT] = [360, 200];
const AREA = { left: 42, right: 346, top: 10, bottom: 160 };
const SEGMENTS = 120;
const COLOURS = 6;
/** The axis of risk reaches at least this far, so that a tiny risk looks small. */
const LEAST_TOP = 0.05;

/** Round numbers that start at or below `low` and end at or above `high`. */
function ticksOver(low: number, high: number): number[] {
  const unit = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = unit * ([1, 2, 5].find((factor) => 5 * factor * unit >= high - low) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, k) => (first + k) * step);
}

/** Nothing, for a model that has risks only at its horizons. */
export function curveElements(
  model: Model,
  row: readonly Cell[],
  results: readonly Result[],
  picked: Result,
  { curve }: CalculatorData,
): Element[] {
  if (!curve || !('risks' in model)) return [];
  const { from, to, axis, causes } = curve;
  const times = Array.from({ length: SEGMENTS + 1 }, (_, k) =>
    Math.min(to, from + ((to - from) * k) / SEGMENTS),
  );
  const risks = times.map((time) => model.risks(row, time));
  const levels = ticksOver(
    0,
    Math.max(LEAST_TOP, ...risks[SEGMENTS], ...results.map(({ ends }) => ends?.[1] ?? 0)),
  );
  const x = (time: number): number => AREA.left + ((AREA.right - AREA.left) * (time - from)) / (to - from);
  const y = (risk: number): number =>
    AREA.bottom - ((AREA.bottom - AREA.top) * risk) / levels[levels.length - 1];
  const path = (className: string, d: string): Element => svgElement('path', { class: className, d });
  const text = (left: number, top: number, anchor: string, words: string): Element =>
    svgElement('text', { x: left, y: top, 'text-anchor': anchor }, words);
  const horizon = model.horizons[picked.index];
  const drawing = svgElement(
    'svg',
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': `Plot of the risk over ${axis}` },
    ...levels.flatMap((level) => [
      path('grid', `M${AREA.left},${y(level)}H${AREA.right}`),
      text(AREA.left - 6, y(level) + 4, 'end', `${plain(100 * level)}%`),
    ]),
    ...ticksOver(from, to)
      .filter((time) => time >= from && time <= to)
      .map((time) => text(x(time), AREA.bottom + 17, 'middle', plain(time))),
    text((AREA.left + AREA.right) / 2, HEIGHT - 5, 'middle', axis),
    path('horizon', `M${x(horizon)},${AREA.top}V${AREA.bottom}`),
    ...causes.map((_, c) =>
      svgElement('path', {
        class: c === 0 ? 'risk' : 'risk competing',
        stroke: `var(--series-${c % COLOURS})`,
        d: `M${times.map((time, k) => `${x(time)},${y(risks[k][c])}`).join('L')}`,
      }),
    ),
    ...results.flatMap(({ index, value, ends }) => {
      const at = x(model.horizons[index]);
      const dot = svgElement('circle', { cx: at, cy: y(value), r: 3.5 });
      return ends ? [path('ends', `M${at - 3},${y(ends[0])}h6h-3V${y(ends[1])}h-3h6`), dot] : [dot];
    }),
  );
  const shares = model.risks(row, horizon);
  const item = (className: string, name: string, risk: number): HTMLElement =>
    element('li', className, element('span', '', name), element('b', '', riskText(risk)));
  const list = element(
    'ul',
    'legend causes',
    ...causes.map((name, c) => item(`series-${c % COLOURS}`, name, shares[c])),
    item('', 'None of these', 1 - sum(shares)),
  );
  const competing = causes.length > 1;
  const caption = [
    picked.ends
      ? 'The dots and bars are the risks and confidence intervals above.'
      : 'The dots are the risks above.',
    'Fewer patients were followed to the end of the curve, so it is less certain there.',
  ];
  return [
    element('h3', '', 'Risk over time'),
    drawing,
    element('div', 'quiet', caption.join(' ')),
    ...(competing
      ? [element('p', 'causes-title', `What happens first, by ${curve.horizons[picked.index]}`), list]
      : []),
  ];
}
