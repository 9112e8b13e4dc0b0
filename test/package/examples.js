// Reads the code blocks of a page of the manual, and runs them as its reader would: in order, in one folder.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { transformSync } from 'esbuild';
import { projectPath } from '../support/data.js';

/** Commands that install, benchmark or start Spark. The other checks, and the benchmarks, run those. */
const ELSEWHERE =
  /^(npm (?!init|pkg)|node bench|export|conda|pip|spark-submit|RSCRIPT=|git|(.* && )?cd ).*/gm;
/** A server is a command with a comment that says how to stop it. */
const SERVER = /^(.*?) +#.*Ctrl\+C.*$/m;
/** The port that the pages name. A free one takes its place while a page runs. */
const SHOWN_PORT = '8080';
/** `npx` would ask the registry for a program that is not installed. */
const SHELL = `npx() { "$@"; }; elr() { node node_modules/extreme-logistic/dist/cli.js "$@"; }\n`;

/** The blocks of a page. `file` is set if the paragraph before one says "Save this as `NAME`". */
export function blocksOf(text) {
  return [...text.matchAll(/^```(\w*)\n(.*?)^```/gms)].flatMap(({ 1: language, 2: code, index }) => {
    const before = text
      .slice(0, index)
      .trimEnd()
      .split(/\n\n|^```$/m)
      .at(-1);
    const file = before.match(/\bsave\s+this\s[^.:]*?\bas\s+`([^`]+)`/i)?.[1];
    return before.startsWith('<!-- not run:') ? [] : { language, code, file };
  });
}

/** A comment that is a whole literal states the line's value, so it becomes an assertion. */
function withAssertions(code) {
  const isLiteral = (text) => /^([-\d.,:\s[\]{}]+|true|false)$/.test(text.replace(/'[^']*'|\w+(?=:)/g, '0'));
  const asserted = code.replace(
    /^(const (\w+) = )?(\w.*); \/\/ (.*)$/gm,
    (line, declared, name, value, comment) => {
      if (!isLiteral(comment)) return line;
      return declared ? `${declared}${value}; same(${name}, ${comment});` : `same(${value}, ${comment});`;
    },
  );
  return `import { deepStrictEqual as same } from 'node:assert';\n${asserted}`;
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return String(port);
}

async function isListening(port) {
  const socket = connect(port, '127.0.0.1');
  const listening = await once(socket, 'connect').then(
    () => true,
    () => false,
  );
  socket.destroy();
  return listening;
}

/**
 * Runs the blocks in `cwd`, and throws if one fails. Gives each `output` block with what the block before it
 * printed. `prepare` may rewrite a script that is not saved to a file.
 */
export async function runBlocks(blocks, cwd, prepare = (code) => code) {
  const port = await freePort();
  const path = [projectPath('node_modules/.bin'), dirname(process.execPath), process.env.PATH].join(
    delimiter,
  );
  const options = { cwd, env: { ...process.env, PATH: path, no_proxy: '127.0.0.1', NO_COLOR: '1' } };
  const write = (name, code) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), code);
    return name;
  };
  let printed = '';
  let server;

  function shell(commands, shown = commands) {
    const args = ['-e', '-o', 'pipefail', '-c', `exec 2>&1\n${SHELL}${commands}`];
    const limits = { encoding: 'utf8', timeout: 300_000, maxBuffer: 2 ** 26 };
    const { status, stdout } = spawnSync('bash', args, { ...options, ...limits });
    if (status !== 0) throw new Error(`This example failed:\n${shown}\n${stdout}`);
    printed += stdout;
  }

  async function stopServer() {
    if (!server || server.exitCode !== null) return;
    const closed = once(server, 'close');
    process.kill(-server.pid, 'SIGKILL');
    await closed;
  }

  async function startServer(command) {
    await stopServer();
    server = spawn('bash', ['-c', `exec 2>&1\n${SHELL}${command}`], { ...options, detached: true });
    let log = '';
    server.stdout.on('data', (text) => {
      log += text;
    });
    // A server may listen before it says so, and the page shows what it says.
    for (let tries = 0; !(log.includes(port) && (await isListening(port))); tries++) {
      if (server.exitCode !== null || tries > 1200) throw new Error(`No server started: ${command}\n${log}`);
      await sleep(100);
    }
    printed += log;
  }

  const outputs = [];
  try {
    for (const [k, { language, file, code: shown }] of blocks.entries()) {
      const code = shown.replace(new RegExp(`\\b${SHOWN_PORT}\\b`, 'g'), port);
      if (language === 'output') {
        outputs.push({ shown, printed: printed.replace(new RegExp(`\\b${port}\\b`, 'g'), SHOWN_PORT) });
        continue;
      }
      printed = '';
      if (file) write(file, code);
      else if (language === 'python') shell(`python ${write(`example-${k}.py`, code)}`, code);
      else if (language === 'js' || language === 'ts') {
        const script = transformSync(prepare(withAssertions(code)), { loader: language }).code;
        shell(`node ${write(`example-${k}.mjs`, script)}`, code);
      } else if (language === 'sh') {
        // Every second part is the command of a server.
        const parts = code.replaceAll('\\\n', '').replace(ELSEWHERE, '').split(SERVER);
        for (const [i, part] of parts.entries()) i % 2 ? await startServer(part) : shell(part);
      }
    }
  } finally {
    await stopServer();
  }
  return outputs;
}

const NUMBER = /(-?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?(?:e[-+]?\d+)?%?)/;
const squeeze = (line) => line.trim().replace(/\s+/g, ' ');

/** Fitted figures move a little when a recipe is tuned, so each kind of number has a tolerance. */
function isClose(shown, printed) {
  const [a, b] = [shown, printed].map((text) => Number.parseFloat(text.replaceAll(',', '')));
  const [size, error] = [Math.abs(a), Math.abs(a - b)];
  if (shown.endsWith('%')) return error <= 5;
  if (!shown.includes('.')) return error <= size / 10;
  return error <= (size <= 1 ? 0.05 : size / 5);
}

function isSameLine(shown, printed) {
  const parts = squeeze(shown).split(NUMBER);
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.*?');
  const pattern = parts.map((part, k) => (k % 2 ? NUMBER.source : literal(part))).join('');
  const found = squeeze(printed).match(new RegExp(`^${pattern}$`));
  return found?.slice(1).every((number, k) => isClose(parts[2 * k + 1], number)) ?? false;
}

/** The shown lines that were not printed in that order. A page may leave lines out, and `…` stands for any text. */
export function linesNotPrinted({ shown, printed }) {
  let rest = printed.split('\n');
  return shown.split('\n').filter((line) => {
    if (/^[\s…]*$/.test(line)) return false;
    const at = rest.findIndex((candidate) => isSameLine(line, candidate));
    rest = rest.slice(at + 1);
    return at < 0;
  });
}
