// How much scoring allocates on the JavaScript heap.
import { GCProfiler, getHeapStatistics } from 'node:v8';
import { score } from './library.js';

/** The growth of the heap during `work`, plus whatever was collected meanwhile. */
function allocatedBy(work) {
  const profiler = new GCProfiler();
  profiler.start();
  const before = getHeapStatistics().used_heap_size;
  work();
  const growth = getHeapStatistics().used_heap_size - before;
  const used = ({ heapStatistics }) => heapStatistics.usedHeapSize;
  return profiler.stop().statistics.reduce((sum, gc) => sum + used(gc.beforeGC) - used(gc.afterGC), growth);
}

export function scoreCounted(input) {
  const task = score(input);
  return { ...task, measure: () => ({ bytes: allocatedBy(task.run) / input.x.rows }) };
}
