// What the benchmark runs on, and which peers it has.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { INSTALL_NPM, INSTALL_PYTHON, LIBRARIES } from './libraries.js';

export const inBench = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Python's environment: a fixed thread count, and OpenBLAS left to choose its best kernels. */
export function pythonEnvironment(threads = 1) {
  const { OPENBLAS_CORETYPE, OPENBLAS_L2_SIZE, ...rest } = process.env;
  const pinned = ['OPENBLAS_NUM_THREADS', 'OMP_NUM_THREADS', 'MKL_NUM_THREADS', 'VECLIB_MAXIMUM_THREADS'];
  return {
    ...rest,
    ...Object.fromEntries(pinned.map((name) => [name, threads])),
    PYTHONDONTWRITEBYTECODE: 1,
  };
}

function findPython() {
  const named = process.env.ELR_PYTHON;
  for (const command of named ? [named] : ['python3', 'python']) {
    const options = { env: pythonEnvironment(), encoding: 'utf8' };
    const { status, stdout } = spawnSync(command, [inBench('python/versions.py')], options);
    if (status === 0) return { command, ...JSON.parse(stdout) };
  }
  if (named) throw new Error(`ELR_PYTHON is ${named}, which does not run as Python 3.`);
  return { versions: {} };
}

export function npmVersion(name) {
  const manifest = inBench(`peers/node_modules/${name}/package.json`);
  return existsSync(manifest) ? JSON.parse(readFileSync(manifest, 'utf8')).version : undefined;
}

export function surveyMachine() {
  const python = findPython();
  const versions = { Node: process.versions.node, ...python.versions };
  for (const [name, { npm }] of Object.entries(LIBRARIES)) if (npm) versions[name] = npmVersion(npm);
  // Only Linux lists the CPU's flags; elsewhere NumPy's own detection is asked.
  const flags = existsSync('/proc/cpuinfo') ? readFileSync('/proc/cpuinfo', 'utf8') : undefined;
  const family = flags?.match(/^cpu family\s*: (\d+)\nmodel\s*: (\d+)/m);
  const machine = {
    cpu:
      (cpus()[0]?.model.trim() ?? 'unknown') + (family ? ` (family ${family[1]}, model ${family[2]})` : ''),
    cores: availableParallelism(),
    avx512: flags ? /\bavx512f\b/.test(flags) : Boolean(python.avx512),
    system: `${process.platform} ${process.arch}`,
    blas: python.blas,
    versions,
  };
  function missing(library) {
    const { npm, python: packages = [] } = LIBRARIES[library];
    if (npm && !versions[library]) return INSTALL_NPM;
    return packages.every((name) => versions[name]) ? undefined : INSTALL_PYTHON;
  }
  return { machine, missing, python: python.command };
}

export function machineText({ cpu, cores, avx512, system, blas, versions }) {
  const listed = Object.entries(versions).flatMap(([name, version]) => (version ? `${name} ${version}` : []));
  return [
    `${cpu}, ${cores} cores, ${avx512 ? 'with' : 'without'} AVX-512, ${system}.`,
    `${listed.join(', ')}.`,
    ...(blas ? [`BLAS: ${blas}.`] : []),
  ].join('\n');
}
