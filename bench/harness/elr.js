import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
const MANIFEST = 'extreme-logistic/package.json';

/** The script behind the `elr` command. */
export const ELR = join(dirname(require.resolve(MANIFEST)), require(MANIFEST).bin.elr);
