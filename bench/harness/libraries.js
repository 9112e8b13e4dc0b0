// Everything that can take part. A module's exports are tasks: `task(input)` prepares, untimed, and returns
// `{ run, read }`. Only `run()` is timed; `read(its result)` gives the numbers that are checked.
// It may add a `note`, and a `measure()` that gives figures of its own.
export const LIBRARIES = {
  ours: { module: 'ours/library.js' },
  allocation: { module: 'ours/allocation.js' },
  reader: { module: 'ours/reader.js' },
  kernels: { module: 'ours/kernels.js' },
  arena: { module: 'ours/arena.js' },
  trees: { module: 'ours/trees.js' },
  'ml-matrix': { module: 'peers/ml-matrix.js', npm: 'ml-matrix' },
  'tfjs-wasm': { module: 'peers/tfjs.js', npm: '@tensorflow/tfjs-backend-wasm' },
  'onnxruntime-web': { module: 'peers/onnxruntime.js', npm: 'onnxruntime-web' },
  'numpy-ts': { module: 'peers/numpy-ts.js', npm: 'numpy-ts' },
  'jax-js': { module: 'peers/jax.js', npm: '@jax-js/jax' },
  NumPy: { module: 'with_numpy', python: ['numpy', 'scipy', 'threadpoolctl'] },
  LightGBM: { module: 'with_lightgbm', python: ['numpy', 'pandas', 'lightgbm', 'threadpoolctl'] },
  CatBoost: { module: 'with_catboost', python: ['numpy', 'pandas', 'catboost', 'threadpoolctl'] },
  'LightGBM scoring': { module: 'score_lightgbm', python: ['numpy', 'pandas', 'lightgbm', 'threadpoolctl'] },
  onnxruntime: {
    module: 'score_lightgbm',
    python: ['numpy', 'pandas', 'lightgbm', 'onnxruntime', 'onnxmltools', 'threadpoolctl'],
  },
  polars: { python: ['numpy', 'polars'] },
  pandas: { python: ['numpy', 'pandas'] },
};

export const INSTALL_NPM = 'npm ci --prefix bench/peers';
export const INSTALL_PYTHON =
  'conda install -c conda-forge numpy scipy lightgbm catboost pandas polars onnxruntime onnxmltools threadpoolctl, then set ELR_PYTHON to that python';
