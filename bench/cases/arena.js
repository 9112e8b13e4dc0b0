// Fits of the arena's public tables. A contestant fits the first fold of each table once, all in one process.
import { arenaPath, arenaTables, geometricMean } from '../arena.js';

/** CatBoost's default does not finish this table in half an hour. */
const TOO_SLOW_FOR_CATBOOST = 'leaves';
const QUICK_ROWS = 1100;
/** Every contestant is a sound model, so one that is this far behind the best recorded peer has gone wrong. */
const WORST_SCORE = 1.4;

const NO_ARENA = {
  size: 'the arena',
  contestants: [],
  rows: [],
  absent: { name: 'the arena', install: 'set ELR_SHARED to the folder that holds arena/' },
};

/** `sides` gives each contestant's name, library, task and any options. */
const contest =
  (sides, rows, without) =>
  ({ quick }) => {
    if (!process.env.ELR_SHARED) return NO_ARENA;
    const chosen = Object.entries(arenaTables()).filter(
      ([name, table]) => name !== without && !(quick && table.rows > QUICK_ROWS),
    );
    const tables = chosen.map(([name, { task }]) => ({ name, path: arenaPath(`${name}.csv.gz`), task }));
    const best = chosen.map(([, { peers }]) => Math.min(...Object.values(peers).map(({ loss }) => loss)));
    function check(losses) {
      const score = geometricMean(best.map((loss, at) => losses[at] / loss));
      if (!(score > 0 && score <= WORST_SCORE)) throw new Error(`its test loss is ${score}× the best peer's`);
      return `test loss ${score.toFixed(3)}× the best recorded peer's`;
    }
    return {
      size: `${tables.length} public tables`,
      rounds: 1,
      contestants: sides.map(({ options, ...side }) => ({
        ...side,
        input: { tables, options },
        cold: true,
        check,
      })),
      rows,
    };
  };

const ours = (options) => ({ name: 'ours', library: 'arena', task: 'fitTables', options });
const [BAGGED, CATBOOST, LIGHTGBM] = ['bagged LightGBM', "CatBoost's default", "LightGBM's default"];

export const besideBagged = contest(
  [ours({}), { name: BAGGED, library: 'LightGBM', task: 'bagged' }],
  [
    { work: 'Default fit, arena', peers: [BAGGED] },
    { work: 'Batch scoring, default model, arena', peers: [BAGGED], measure: 'scoring' },
  ],
);

export const besideCatBoost = contest(
  [ours({}), { name: CATBOOST, library: 'CatBoost', task: 'default' }],
  [{ work: 'Default fit, arena', peers: [CATBOOST] }],
  TOO_SLOW_FOR_CATBOOST,
);

export const quickFit = contest(
  [ours({ effort: 'quick' }), { name: LIGHTGBM, library: 'LightGBM', task: 'default' }],
  [{ work: 'Quick fit, arena', peers: [LIGHTGBM] }],
);
