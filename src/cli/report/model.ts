// A model's own facts and charts.
import type { Model } from '../../api/types.js';
import { ElrError } from '../../core/errors.js';
import type { Table } from '../../data/table.js';
import type { Block, Chart, Series } from '../../report/blocks.js';
import { horizonText, short } from '../../report/format.js';
import { type ImportanceOptions, importance } from '../../validation/importance.js';
import { showSteps, titleOf } from '../figures.js';
import { count } from '../terminal.js';
import { rowsText } from './cohort.js';
import { figure } from './figures.js';

const MOST_BARS = 10;
/** Shuffling takes time in proportion to the inputs. */
const SHUFFLE_BUDGET = 150;

function outcomeFacts(model: Model, hide: boolean, timeUnit?: string): string[][] {
  const { classRows, byHorizon = [] } = model.summary;
  if (model.kind === 'regressor') return [['Predicts', model.targets.join(', ')]];
  if (model.kind === 'survival') {
    const { event, positive = 1, horizons } = model;
    const events = byHorizon.map((part) => `${count(part.events)} by ${part.horizon}`).join('; ');
    return [
      ['Predicts', `${event} = ${positive}, by ${horizonText(model, horizons, timeUnit)}`],
      ...(hide || !events ? [] : [['Events', events]]),
    ];
  }
  const classes = model.classes.map((label, k) =>
    hide || !classRows ? label : `${label} (${rowsText(classRows[k], false)})`,
  );
  return [['Predicts', `${model.target}: ${classes.join(', ')}`]];
}

function tuningFacts({ summary }: Model): string[][] {
  const figures = [summary, ...(summary.byHorizon ?? [])].flatMap(({ tuning, ...part }) => {
    if (!tuning) return [];
    const text = tuning.rmse ? `RMSE ${tuning.rmse.map(short).join(', ')}` : `AUC ${figure(tuning.auc)}`;
    return 'horizon' in part ? `${text} at ${part.horizon}` : text;
  });
  const caveat =
    "These come from the folds that chose the model's settings, so they flatter it. They are not a validation.";
  return figures.length > 0 ? [['Tuning figures', `${figures.join('; ')}. ${caveat}`]] : [];
}

/** With `hide` there are no counts by outcome: the cohort's table has those that may be shown. */
export function modelFactsBlock(model: Model, hide: boolean, timeUnit?: string): Block {
  const { rows, hidden, gamma, recalibratedRows, seed } = model.summary;
  const settings = [
    model.learner,
    hidden && `${count(hidden)} hidden units`,
    gamma && `γ = ${short(gamma)}`,
    `seed ${seed}`,
  ];
  return {
    facts: [
      ...outcomeFacts(model, hide, timeUnit),
      [
        'Trained on',
        `${rowsText(rows, hide)}, with ${count(model.inputs.length)} input${model.inputs.length > 1 ? 's' : ''}`,
      ],
      ['Learner', settings.filter(Boolean).join(', ')],
      ...(recalibratedRows ? [['Recalibrated on', rowsText(recalibratedRows, hide)]] : []),
      ...(hide ? [] : tuningFacts(model)),
    ],
  };
}

export function gammaCharts({ summary, kind }: Model): Chart[] {
  const series = [summary, ...(summary.byHorizon ?? [])].flatMap((part): Series[] => {
    const path = (part.gammaPath ?? []).filter(({ loss }) => Number.isFinite(loss));
    // Horizons' losses differ by far more than γ moves them.
    const least = kind === 'survival' ? Math.min(...path.map(({ loss }) => loss)) : 0;
    const points = path.map(({ gamma, loss }) => [gamma, loss - least] as const).sort((a, b) => a[0] - b[0]);
    const name = `${'horizon' in part ? `Horizon ${part.horizon}: ` : ''}γ = ${short(part.gamma ?? NaN)} chosen`;
    return points.length > 1 ? [{ name, style: 'dots', points }] : [];
  });
  const chart: Chart = {
    title: 'The γ path',
    caption:
      'The loss in the tuning folds at each γ that was tried. A larger γ follows the data more closely.',
    x: { label: 'γ', log: true },
    y: { label: { regressor: '1 − R²', classifier: 'Log loss', survival: 'Log loss above the least' }[kind] },
    series,
  };
  return series.length > 0 ? [chart] : [];
}

/** Nothing where the rows are too few to shuffle. `rows` says which they are. */
export async function importanceCharts(
  model: Model,
  table: Table,
  options: Omit<ImportanceOptions, 'onProgress'>,
  rows: string,
): Promise<Chart[]> {
  const { target, time, event, weights, seed } = options;
  const repeats = Math.max(1, Math.min(5, Math.floor(SHUFFLE_BUDGET / model.inputs.length)));
  try {
    const settings = { target, time, event, weights, seed, repeats, onProgress: showSteps('shuffling') };
    const { metric, byInput } = await importance(model, table, settings);
    const some = byInput.length > MOST_BARS ? ` The first ${MOST_BARS} of ${count(byInput.length)}.` : '';
    return [
      {
        title: 'Importance',
        caption: `How much worse the model does on ${rows} when one input is shuffled.${some} Inputs that say the same thing hide each other.`,
        x: { label: `${titleOf(metric)}, worse by` },
        estimates: byInput.slice(0, MOST_BARS).map(({ name, mean }) => ({ name, value: mean })),
        bars: true,
      },
    ];
  } catch (error) {
    if (error instanceof ElrError && error.code === 'BAD_DATA') return [];
    throw error;
  }
}
