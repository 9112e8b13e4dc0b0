// A JavaScript contestant's process: the other end of launch.js.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { timeTask } from './time.js';

function revive(_, value) {
  if (!value?.f64) return value;
  return new Float64Array(new Uint8Array(readFileSync(value.f64)).buffer);
}

let prepared;
for await (const line of createInterface(process.stdin)) {
  if (prepared) console.log(JSON.stringify(await timeTask(prepared, Number(line))));
  else {
    const { module, task, input } = JSON.parse(line, revive);
    prepared = await (await import(`../${module}`))[task](input);
    console.log('{}');
  }
}
