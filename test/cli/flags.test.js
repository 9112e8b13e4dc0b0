// Flags, their help, the manual's tables and the published types all come from the declarations of the options.
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { generatedPages } from '../../scripts/options.js';
import { LEARNERS } from '../../src/api/learners.ts';
import { withFitFlags } from '../../src/cli/fit-flags.ts';
import { addFlags } from '../../src/cli/flags.ts';
import { createProgram } from '../../src/cli/main.ts';
import { withFlags } from '../../src/cli/spelling.ts';
import { optionName } from '../../src/core/option-names.ts';
import { BOOLEAN, either, FUNCTION, NAMES, oneOf, option, POSITIVE } from '../../src/core/options.ts';
import { READ_OPTIONS } from '../../src/io/rules.ts';
import { projectPath } from '../support/data.js';

const parsed = (command, line) => command.exitOverride().parse(line.split(' '), { from: 'user' }).opts();
const text = (path) => readFileSync(projectPath(path), 'utf8');

test('a declaration is all that a flag needs', () => {
  const command = addFlags(new Command(), {
    leafCount: option(either(oneOf('auto'), POSITIVE), 'How many leaves.', 'auto'),
    watched: option(NAMES, 'Columns to watch.'),
    pruned: option(BOOLEAN, 'Whether it is pruned.', true),
    onLeaf: option(FUNCTION, 'Called with each leaf.'),
  });
  expect(command.options.map(({ long }) => long)).toEqual(['--leaf-count', '--watched', '--no-pruned']);
  expect(command.options[0].description).toBe('How many leaves. (auto or a positive number; default: auto)');
  expect(parsed(command, '--leaf-count 8 --watched a,b --watched c --no-pruned')).toEqual({
    leafCount: 8,
    watched: ['a', 'b', 'c'],
    pruned: false,
  });
});

test("each learner's option has a flag, whose help says which learners take it", () => {
  const { options } = withFitFlags(new Command());
  const declared = Object.values(LEARNERS).flatMap((learner) => Object.keys(learner.options));
  expect(options.map((flag) => flag.attributeName())).toEqual(expect.arrayContaining(declared));
  const smoothing = options.filter(({ long }) => long === '--smoothing');
  expect(smoothing.map(({ description }) => description)).toEqual([
    expect.stringMatching(/for naive-bayes; default: 1\).*for bayes-net; default: 0.5\)/),
  ]);
});

test('no command passes on an option that the user did not give', () => {
  const all = (command) => [command, ...command.commands.flatMap(all)];
  const commands = all(createProgram()).slice(1);
  expect(commands.length).toBeGreaterThan(15);
  expect(commands.flatMap((command) => Object.keys(command.opts()))).toEqual([]);
});

test.each([
  ['--scale robust --clip', { scale: true, clip: true }],
  ['--scale none --no-clip', { scale: false, clip: false }],
  ['--target a,b --positive 1 --hidden auto', { target: 'a,b', positive: '1', hidden: 'auto' }],
  ['--sheet 2024 --missing <0,1,none', { sheet: '2024', missing: ['<0,1', 'none'] }],
])('%s is read as the library wants it', (line, options) => {
  expect(parsed(addFlags(withFitFlags(new Command()), READ_OPTIONS), line)).toEqual(options);
});

test.each([
  [optionName('classWeights'), '--class-weights'],
  [optionName('keepRows'), '--no-rows'],
  [optionName('keepRows', false), '--no-rows'],
  [optionName('clip', false), '--no-clip'],
  [optionName('caseSensitive', true), '--case-sensitive'],
  [optionName('scale', false), '--scale none'],
  [optionName('decimal', ','), '--decimal ","'],
  ['the column "`ignore`"', 'the column "`ignore`"'],
])('a message that says %s is shown with %s', (message, shown) => {
  expect(withFlags(message)).toBe(shown);
});

test('the pages of options and commands are current (if not, run node scripts/options.js)', async () => {
  for (const [path, page] of Object.entries(await generatedPages())) expect(text(path), path).toBe(page);
});

test('the page of commands gives every flag of a command, in its section or through a link there', () => {
  const page = text('docs/reference/commands.md');
  const anchorOf = (part) =>
    part
      .split('\n')[0]
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const parts = new Map(page.split(/^#+ /m).map((part) => [anchorOf(part), part]));
  const check = (command, name) => {
    for (const inner of command.commands) check(inner, `${name} ${inner.name()}`);
    if (command.commands.length > 0) return;
    const own = page.split(/^## /m).find((section) => section.startsWith(`${name}\n`));
    const reached = [own, ...[...own.matchAll(/\]\(#(.*?)\)/g)].map(([, anchor]) => parts.get(anchor))];
    const listed = [...reached.join('').matchAll(/^\| `(--[\w-]+)/gm)].map(([, flag]) => flag);
    expect(listed.sort(), name).toEqual(command.options.map(({ long }) => long).sort());
  };
  check(createProgram(), 'elr');
});

test("the published types have each option's help and default", () => {
  expect(text('dist/types/api/fit.d.ts')).toMatch(
    /For mlp: The number of passes over the rows\. The default is `500`\.\s+\*\/\s+readonly epochs\?/,
  );
});
