import { defineConfig } from 'vitest/config';

// `npm run test:package` packs and installs the package, which takes minutes and needs the registry.
export default defineConfig(({ mode }) => ({
  test:
    mode === 'package'
      ? { include: ['test/package/*.check.js'], testTimeout: 600_000, hookTimeout: 600_000 }
      : {
          include: ['test/**/*.test.{js,ts}'],
          maxWorkers: '100%',
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
}));
