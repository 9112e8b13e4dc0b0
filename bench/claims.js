// `elr cohort` beside R's comorbidity on the same simulated claims: node bench/claims.js [--json] [--lines N] [--rounds N]
// Each side is a cold process on one thread that reads the claims, finds Quan's Elixhauser flags and writes them.
// Node compiles and collects garbage on other threads, so processor time is shown beside the clock's.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { createRandom } from './simulate.js';

const INSTALL =
  'micromamba create -n rcomorb -c conda-forge r-comorbidity, and then put its Rscript on PATH or name it in RSCRIPT';
/** How many times as fast ours is meant to be, at the full size. */
const TARGET = { speedup: 5, lines: 10_000_000 };
const LINES_A_MAN = 100;
/** About as many as ICD-9-CM has. */
const CODES = 14_000;
const RSCRIPT = process.env.RSCRIPT ?? 'Rscript';
const USAGE = `data:text/javascript,${encodeURIComponent(`process.on('exit', () => {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  console.error('peak', maxRSS, '\\nprocessor', (userCPUTime + systemCPUTime) / 1e6);
})`)}`;

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Each man's claims lie together, in the year before his diagnosis. A few codes are common, and he repeats his own. */
function writeFiles(path, lines) {
  const { uniform } = createRandom(1);
  const below = (count) => Math.floor(uniform() * count);
  const codes = Array.from({ length: CODES }, () =>
    String(below(100_000))
      .padStart(5, '0')
      .slice(0, 4 + below(2)),
  );
  const days = Array.from({ length: 365 }, (_, day) =>
    new Date(Date.UTC(2009, 0, 1 + day)).toISOString().slice(0, 10).replaceAll('-', ''),
  );
  const ids = Array.from(
    { length: Math.ceil(lines / LINES_A_MAN) },
    (_, at) => `S${String(at).padStart(7, '0')}`,
  );
  const perMan = (head, rest) => `${head}\n${ids.map((id) => `${id},${rest}\n`).join('')}`;
  writeFileSync(
    path('patients.csv'),
    perMan('id,birth_date,death_date,enrolled_from,enrolled_to', '19350101,,20050101,20151231'),
  );
  writeFileSync(path('registry.csv'), perMan('id,diagnosis_date', '20100101'));
  writeFileSync(path('claims.csv'), 'id,date,diagnosis\n');
  const anyCode = () => codes[Math.floor(CODES * uniform() ** 3)];
  for (let first = 0; first < ids.length; first += 1000) {
    let text = '';
    for (const id of ids.slice(first, first + 1000)) {
      const own = Array.from({ length: 15 }, anyCode);
      for (let line = 0; line < LINES_A_MAN; line++)
        text += `${id},${days[below(365)]},${uniform() < 0.7 ? own[below(own.length)] : anyCode()}\n`;
    }
    writeFileSync(path('claims.csv'), text, { flag: 'a' });
  }
  return ids.length;
}

function timed(command, args) {
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(command, args, { encoding: 'utf8' });
  if (status !== 0) throw new Error(`${command} failed: ${stderr}`);
  const peak = /^peak (\d+)/m.exec(stderr)?.[1];
  const processor = Number(/^processor ([\d.]+)/m.exec(stderr)[1]);
  return { seconds: (performance.now() - started) / 1000, processor, megabytes: peak && peak / 1024, stdout };
}

/** Each man's flags, by his id. */
function readFlags(file, names) {
  const [head, ...rows] = readFileSync(file, 'utf8')
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  const columns = names?.map((name) => head.indexOf(`elix_${name}`)) ?? head.slice(1).map((_, at) => at + 1);
  return {
    names: head.slice(1),
    flags: new Map(rows.map((row) => [row[0], columns.map((at) => row[at]).join('')])),
  };
}

function measure(path, lines, rounds, hasPeer) {
  const men = writeFiles(path, lines);
  const files = [
    '--patients',
    path('patients.csv'),
    '--registry',
    path('registry.csv'),
    '--carrier',
    path('claims.csv'),
  ];
  const cohort = (out, ...flags) =>
    timed(process.execPath, [
      '--import',
      USAGE,
      beside('../dist/cli.js'),
      'cohort',
      ...files,
      '--out',
      path(out),
      ...flags,
    ]);
  const sides = {
    ours: () => cohort('ours.csv', '--rule', 'any', '--no-groups'),
    whole: () => cohort('whole.csv'),
    ...(hasPeer && {
      peer: () => timed(RSCRIPT, [beside('claims.R'), path('claims.csv'), path('peer.csv')]),
    }),
  };
  const best = {};
  for (let round = 0; round < rounds; round++)
    for (const [name, run] of Object.entries(sides)) {
      const result = run();
      if (!(best[name]?.seconds < result.seconds)) best[name] = result;
    }
  const figures = ({ seconds, processor, megabytes }) => ({ seconds, processor, megabytes });
  const machine = `${cpus()[0]?.model}, Node ${process.version}`;
  const result = {
    machine,
    lines: men * LINES_A_MAN,
    men,
    rounds,
    ours: figures(best.ours),
    whole: figures(best.whole),
  };
  if (!hasPeer)
    return { ...result, skipped: `R with its comorbidity package was not found. To install it: ${INSTALL}` };
  const theirs = readFlags(path('peer.csv'));
  const { flags } = readFlags(path('ours.csv'), theirs.names);
  return {
    ...result,
    peer: { ...figures(best.peer), ...JSON.parse(best.peer.stdout) },
    speedup: best.peer.seconds / best.ours.seconds,
    flagsSet: [...flags.values()].join('').replaceAll('0', '').length,
    agrees: flags.size === theirs.flags.size && [...flags].every(([id, own]) => theirs.flags.get(id) === own),
  };
}

function describe({ machine, lines, men, rounds, ours, whole, peer, speedup, flagsSet, agrees, skipped }) {
  const count = (value) => Math.round(value).toLocaleString('en-US');
  const row = (name, run) => {
    const times = ['seconds', 'processor'].flatMap((kind) => [
      run[kind].toFixed(2),
      peer ? `${(peer[kind] / run[kind]).toFixed(1)}×` : 'n/a',
    ]);
    return `| ${[name, ...times, run.megabytes ? count(run.megabytes) : 'n/a'].join(' | ')} |`;
  };
  const target =
    lines === TARGET.lines
      ? ` The target of ${TARGET.speedup}× by the clock is ${speedup >= TARGET.speedup ? 'met' : 'missed'}.`
      : '';
  return [
    `${count(lines)} simulated claim lines of ${count(men)} men, best of ${rounds}. ${machine}.`,
    '',
    '| Run | Seconds | Speed against R | Processor seconds | Speed by those | Peak MB |',
    '| --- | --: | --: | --: | --: | --: |',
    ...(peer ? [row(`${peer.name}, with \`fread\``, peer)] : []),
    row('`elr cohort --rule any --no-groups`: the same flags', ours),
    row('`elr cohort`: confirmed, and with three-digit groups', whole),
    '',
    skipped
      ? `Skipped: ${skipped}`
      : `Of R's time, \`comorbidity()\` itself takes ${peer.flagging.toFixed(2)} s. The ${count(flagsSet)} flags ${agrees ? 'agree' : 'DISAGREE'}.${target}`,
  ].join('\n');
}

const { values: options } = parseArgs({
  options: {
    json: { type: 'boolean' },
    lines: { type: 'string', default: String(TARGET.lines) },
    rounds: { type: 'string', default: '3' },
  },
});
const [lines, rounds] = [options.lines, options.rounds].map(Number);
if (!(lines >= 1 && rounds >= 1)) throw new Error('--lines and --rounds take a number, 1 or more.');
const hasPeer =
  spawnSync(RSCRIPT, ['-e', 'stopifnot(nzchar(system.file(package = "comorbidity")))']).status === 0;
const folder = mkdtempSync(join(tmpdir(), 'elr-claims-'));
try {
  const result = measure((name) => join(folder, name), lines, rounds, hasPeer);
  console.log(options.json ? JSON.stringify(result, null, 2) : describe(result));
  if (result.agrees === false) process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true });
}
