import type { Command } from 'commander';
import { addCmlScores } from './cml-scores.js';
import { addCohort } from './cohort.js';
import { addCmlStudy } from './study-cml.js';
import { addProstateStudy } from './study-prostate.js';

/** The commands that know about a disease. Each study is a command of its own under `elr study`. */
export function addClinical(program: Command): void {
  addCmlScores(program);
  addCohort(program);
  const study = program
    .command('study')
    .description('repeat the study of one of the two papers, on your own file or on simulated patients');
  addCmlStudy(study);
  addProstateStudy(study);
}
