import { expect } from 'vitest';
import { ElrError } from '../../src/core/errors.ts';

function check(error, code, message) {
  expect(error).toBeInstanceOf(ElrError);
  expect(error.message).toMatch(message);
  expect(error.code).toBe(code);
}

/** The call throws an ElrError with this code, whose message matches. */
export function expectThrow(call, code, message = /./) {
  let thrown;
  try {
    call();
  } catch (error) {
    thrown = error;
  }
  check(thrown, code, message);
}

export async function expectRejection(promise, code, message = /./) {
  const reason = await promise.then(
    () => 'no error',
    (error) => error,
  );
  check(reason, code, message);
}
