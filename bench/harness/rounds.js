// Runs a contest. Machines drift, so contestants take turns and are compared within a round.
import { LIBRARIES } from './libraries.js';
import { toRow } from './rows.js';

/** One contestant's turns. A cold one gets a new process for each; a warm one keeps its own, and lets V8 tier up. */
function enter(contestant, { launch, quick }, turnSeconds = 0.15) {
  const start = () => Promise.all(Array.from({ length: contestant.copies ?? 1 }, () => launch(contestant)));
  const all = (copies, atLeast) => Promise.all(copies.map((copy) => copy.run(atLeast)));
  const atLeast = contestant.cold ? 0 : quick ? 0.02 : turnSeconds;
  let copies = [];
  async function stop() {
    await Promise.all(copies.splice(0).map((copy) => copy.stop()));
  }
  async function turn() {
    if (copies.length === 0) {
      copies = await start();
      if (!contestant.cold && !LIBRARIES[contestant.library].python) await all(copies, quick ? 0.05 : 0.4);
    }
    const replies = await all(copies, atLeast);
    if (contestant.cold) await stop();
    const [checked] = replies.map((reply) => contestant.check(reply.output));
    // Copies run side by side, so their rates add.
    const seconds = 1 / replies.reduce((rate, reply) => rate + 1 / reply.seconds, 0);
    const [{ note, megabytes, bytes }] = replies;
    return { seconds, checked, note, megabytes, bytes };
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
  const { checked, note } = turns.at(-1);
  const each = (key) => (turns[0][key] === undefined ? undefined : turns.map((turn) => turn[key]));
  return {
    name,
    own: LIBRARIES[library].module?.startsWith('ours/') ?? false,
    seconds: each('seconds'),
    megabytes: each('megabytes'),
    bytes: each('bytes'),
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
    const { size, rounds, turnSeconds, contestants, rows } = await build(host);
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
