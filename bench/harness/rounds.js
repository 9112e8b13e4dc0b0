// Runs a contest. Machines drift, so contestants take turns and are compared within a round.
import { LIBRARIES } from './libraries.js';
import { toRow } from './rows.js';

/** One contestant's turns. A cold one gets a new process for each; a warm one keeps its own, and lets V8 tier up. */
function enter(contestant, { launch, quick }, turnSeconds = 0.15) {
  const atLeast = contestant.cold ? 0 : quick ? 0.02 : turnSeconds;
  let running;
  async function stop() {
    const stopped = running?.stop();
    running = undefined;
    await stopped;
  }
  async function turn() {
    if (!running) {
      running = await launch(contestant);
      if (!contestant.cold && !LIBRARIES[contestant.library].python) await running.run(quick ? 0.05 : 0.4);
    }
    const { output, ...figures } = await running.run(atLeast);
    if (contestant.cold) await stop();
    return { ...figures, checked: contestant.check(output) };
  }
  return { contestant, turn, stop, turns: [] };
}

async function runRounds(entrants, rounds) {
  try {
    for (let round = 0; round < rounds; round++) {
      for (const entrant of round % 2 ? entrants.toReversed() : entrants) {
        const turn = await entrant.turn().catch((cause) => {
          throw new Error(`${entrant.contestant.name}: ${cause.message}`, { cause });
        });
        entrant.turns.push(turn);
      }
    }
  } finally {
    await Promise.all(entrants.map((entrant) => entrant.stop()));
  }
}

function summarise({ contestant: { name, library, amount, unit }, turns }) {
  const { checked, note, byTable } = turns.at(-1);
  const each = (key) => (turns[0][key] === undefined ? undefined : turns.map((turn) => turn[key]));
  return {
    name,
    own: LIBRARIES[library].module?.startsWith('ours/') ?? false,
    seconds: each('seconds'),
    megabytes: each('megabytes'),
    bytes: each('bytes'),
    scoring: each('scoring'),
    byTable,
    amount,
    unit,
    checked,
    note,
  };
}

/**
 * Runs one case. `host.launch(contestant)` gives `{ run, stop }`; `host.missing(library)` says how to install a
 * library that is absent. A contestant that fails, or whose output is wrong, fails the case.
 */
export async function runCase(name, build, host) {
  const started = performance.now();
  const result = { name, contestants: [], rows: [], skipped: [] };
  try {
    const { size, rounds, turnSeconds, contestants, rows, absent } = await build(host);
    if (absent) result.skipped.push(absent);
    const present = contestants.filter(({ name, library }) => {
      const install = host.missing(library);
      if (install) result.skipped.push({ name, install });
      return !install;
    });
    const entrants = present.map((contestant) => enter(contestant, host, turnSeconds));
    await runRounds(entrants, host.rounds ?? (host.quick ? 2 : rounds));
    result.contestants = entrants.map(summarise);
    result.rows = rows.flatMap((row) => toRow(row, result.contestants) ?? []);
    result.size = size;
  } catch (error) {
    result.failed = error.message;
  }
  return { ...result, elapsed: (performance.now() - started) / 1000 };
}
