// A contestant's worker: the first message is its job, and each later one asks for a run.
import { timeTask } from '../harness/time.js';

let prepared;

async function answer(message) {
  if (prepared) return timeTask(prepared, message);
  prepared = await (await import(message.url))[message.task](message.input);
  return {};
}

self.onmessage = async ({ data }) =>
  postMessage(await answer(data).catch((error) => ({ error: String(error) })));
