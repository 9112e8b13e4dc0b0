// Bundles the example page and serves it from memory, to this machine alone.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const TYPES = { '': 'text/html', '.css': 'text/css', '.js': 'text/javascript', '.csv': 'text/csv' };
// The browser itself refuses any request to another host. Observable Plot writes inline styles.
const POLICY = [
  "default-src 'self'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "worker-src 'self' blob:",
  "style-src 'self' 'unsafe-inline'",
  'img-src data:',
].join('; ');

const { outputFiles } = await build({
  entryPoints: ['app.js', 'train.js', 'style.css'].map(here),
  outdir: 'unused',
  bundle: true,
  format: 'esm',
  write: false,
});
const files = new Map([
  ['/', readFileSync(here('index.html'))],
  ['/wdbc.csv', readFileSync(here('../wdbc.csv'))],
  ...outputFiles.map(({ path, contents }) => [`/${basename(path)}`, contents]),
]);

const server = createServer(({ url }, response) => {
  const [path] = url.split('?');
  if (!files.has(path)) return response.writeHead(404).end();
  const type = `${TYPES[extname(path)]}; charset=utf-8`;
  response.writeHead(200, { 'content-type': type, 'content-security-policy': POLICY }).end(files.get(path));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
console.log(`Open http://127.0.0.1:${server.address().port}/ in a browser. Press Ctrl+C to stop.`);
