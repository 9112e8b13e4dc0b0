import { servePage } from './server.js';

const { url } = await servePage();
console.log(`Open ${url} in a browser. Press Ctrl+C to stop.`);
