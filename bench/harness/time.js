/** Times a prepared task. It is repeated until `atLeast` seconds have passed, and the mean is given. */
export async function timeTask({ run, read = (result) => result, measure, note }, atLeast) {
  const start = performance.now();
  let calls = 0;
  let result;
  let seconds;
  do {
    result = await run();
    calls++;
    seconds = (performance.now() - start) / 1000;
  } while (seconds < atLeast);
  return { seconds: seconds / calls, output: Array.from(await read(result)), note, ...measure?.() };
}
