// Running spark-submit on this machine alone: on loopback, with no UI. The benchmark uses it too.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const INSTALL_SPARK =
  'micromamba create -p DIR -c conda-forge python=3.12 pyspark pyarrow pandas openjdk=17, then put DIR/bin first on PATH';

export const hasSpark = (process.env.PATH ?? '')
  .split(delimiter)
  .some((folder) => existsSync(join(folder, 'spark-submit')));

const LOOPBACK = '127.0.0.1';
const SETTINGS = {
  'spark.driver.host': LOOPBACK,
  'spark.driver.bindAddress': LOOPBACK,
  'spark.ui.enabled': false,
  'spark.master.rest.enabled': false,
  'spark.ui.showConsoleProgress': false,
  'spark.log.level': 'ERROR',
  // Otherwise the first executor to arrive may do all the work.
  'spark.scheduler.minRegisteredResourcesRatio': 1,
};

/** `args` are the script and its arguments. Spark gives all that the script prints as stdout. */
export function submit(master, args, { settings, env, ...options } = {}) {
  const flags = Object.entries({ ...SETTINGS, ...settings }).flatMap(([name, value]) => [
    '--conf',
    `${name}=${value}`,
  ]);
  return spawnSync('spark-submit', ['--master', master, ...flags, ...args], {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
    env: { ...process.env, SPARK_LOCAL_IP: LOOPBACK, PYTHONDONTWRITEBYTECODE: '1', ...env },
    ...options,
  });
}

export const lastLine = (text) => text.trimEnd().split('\n').at(-1);
