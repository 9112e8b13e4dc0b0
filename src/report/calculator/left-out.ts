// What stands in for the parts of the package that a page does without. See scripts/pages.js.
import { ElrError } from '../../core/errors.js';

export const workerSource = '';

export function openXlsx({ name }: { name: string }): never {
  throw new ElrError('BAD_FILE', `${name} is a workbook or an archive. Save the sheet as CSV, and try that.`);
}

export function openParquet({ name }: { name: string }): never {
  throw new ElrError('BAD_FILE', `${name} is a Parquet file. Save the rows as CSV, and try that.`);
}

export function openArrow({ name }: { name: string }): never {
  throw new ElrError('BAD_FILE', `${name} is an Arrow file. Save the rows as CSV, and try that.`);
}

export function dateReader(): never {
  throw new ElrError(
    'BAD_FILE',
    'This page does not read the dates of an ARFF file. Save the rows as CSV, and try that.',
  );
}
