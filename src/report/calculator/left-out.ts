// What stands in for the parts of the package that a page does without. See scripts/pages.js.
import { ElrError } from '../../core/errors.js';

export const workerSource = '';

export function openXlsx({ name }: { name: string }): never {
  throw new ElrError('BAD_FILE', `${name} is a workbook or an archive. Save the sheet as CSV, and try that.`);
}
