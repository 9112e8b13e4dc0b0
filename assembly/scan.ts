// The binary that reads delimited text. Unlike the others it allocates, since its tables of spellings grow.
export { findCells, hasDoubledQuotes, isRegular, readNumbers } from './cells';
export { chooseColumn, createTable, lookUp, remember } from './spellings';

/** Bytes that are never freed. */
export function allocate(bytes: usize): usize {
  return heap.alloc(bytes);
}
