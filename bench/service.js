// Loads the example service on loopback while its model is replaced: node bench/service.js [SECONDS]
// The data is simulated. Every answer must be that of one of the two models.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fit } from 'extreme-logistic';
import { saveModel } from 'extreme-logistic/node';
import { inBench } from './harness/machine.js';
import { simulate } from './simulate.js';

const seconds = Number(process.argv[2] ?? 60);
const [CONNECTIONS, SWAP_MS, PERIODS] = [16, 500, 6];

const data = simulate({ rows: 5000, cols: 36 });
const models = [
  await fit(data, { model: 'ls-elr', gamma: 1 }),
  await fit(data, { model: 'ls-elr', gamma: 10, seed: 2 }),
];
const row = Object.fromEntries(models[0].inputs.map(({ name }, j) => [name, data.x.data[j]]));
const expected = models.map((model) => model.probabilities(row)[1]);
const body = JSON.stringify(row);

const folder = mkdtempSync(join(tmpdir(), 'elr-service-'));
const file = join(folder, 'model.elr');
await saveModel(models[0], file);
const server = spawn(process.execPath, [inBench('../examples/service/server.js'), file, '0'], {
  stdio: ['ignore', 'pipe', 'inherit'],
});
try {
  const lines = createInterface(server.stdout);
  const [url] = await once(lines, 'line');
  const agent = new Agent({ keepAlive: true });
  const end = performance.now() + 1000 * seconds;
  let [answers, swaps] = [0, 0];
  lines.on('line', () => swaps++);

  async function ask() {
    while (performance.now() < end) {
      const [response] = await once(request(url, { method: 'POST', agent }).end(body), 'response');
      const answer = await json(response);
      if (!expected.includes(answer.probabilities?.[1])) throw new Error(`Wrong: ${JSON.stringify(answer)}`);
      answers++;
    }
  }
  async function swap() {
    for (let turn = 1; performance.now() < end; turn++) {
      await saveModel(models[turn % 2], file);
      await sleep(SWAP_MS);
    }
  }
  async function watch() {
    console.log('| Seconds | Requests | Swaps | Resident MB |\n| - | - | - | - |');
    for (let period = 1; period <= PERIODS; period++) {
      await sleep((1000 * seconds) / PERIODS);
      const kilobytes = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(server.pid)]));
      console.log(
        `| ${(period * seconds) / PERIODS} | ${answers} | ${swaps} | ${Math.round(kilobytes / 1024)} |`,
      );
    }
  }
  await Promise.all([swap(), watch(), ...Array.from({ length: CONNECTIONS }, ask)]);
  agent.destroy();
} finally {
  server.kill();
  rmSync(folder, { recursive: true, force: true });
}
