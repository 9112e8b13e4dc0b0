// Observable Plot, with a document to draw in. It is installed with the peers.
import { parseHTML } from 'linkedom';

export * as Plot from '@observablehq/plot';
export const { document } = parseHTML('<!doctype html><html><body></body></html>');
