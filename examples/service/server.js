// Scores requests with a saved model, and swaps in a new one when the file is replaced, as `elr update` does.
//   node examples/service/server.js MODEL [PORT]
// POST a row as a JSON object, or an array of rows.
import { watchFile } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { ElrError } from 'extreme-logistic';
import { loadModel } from 'extreme-logistic/node';

const MAX_BYTES = 1e6;
const [file, port = 8080] = process.argv.slice(2);
let model = await loadModel(file);

watchFile(file, { interval: 250 }, async () => {
  try {
    model = await loadModel(file);
    console.log(`Now scoring with a model of ${model.summary.rows} rows`);
  } catch (error) {
    console.error(`The old model stays: ${error.message}`);
  }
});

function score(row) {
  const warnings = model.check(row).map(({ message }) => message);
  if (model.kind === 'survival') return { risks: [...model.riskBatch([row])], warnings };
  return { prediction: model.predict(row), probabilities: model.probabilities?.(row), warnings };
}

async function answer(request) {
  if (request.method !== 'POST') return [405, { error: 'POST a row, or an array of rows, as JSON.' }];
  if (!(Number(request.headers['content-length']) <= MAX_BYTES))
    return [413, { error: `Send a Content-Length of at most ${MAX_BYTES} bytes.` }];
  try {
    const body = await json(request);
    // Scoring is synchronous, so one model answers the whole request.
    return [200, Array.isArray(body) ? body.map(score) : score(body)];
  } catch (error) {
    const isCallers = error instanceof ElrError || error instanceof SyntaxError;
    return [isCallers ? 400 : 500, { error: error.message, code: error.code }];
  }
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
});
server.listen(port, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
