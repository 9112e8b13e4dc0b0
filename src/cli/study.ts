import type { Command } from 'commander';
import { addCmlStudy } from './study-cml.js';

/** Each study is a command of its own under `elr study`, with its own flags. */
export function addStudy(program: Command): void {
  const study = program
    .command('study')
    .description("run a paper's whole study, on your file or on simulated patients");
  addCmlStudy(study);
}
