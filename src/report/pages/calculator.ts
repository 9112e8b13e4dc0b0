// The calculator for the portable learners, which need little code.
import { intervalMethods } from '../../api/intervals/scoring.js';
import { restoreModel } from '../../api/model.js';
import { PORTABLE } from '../../learners/portable.js';
import { start } from '../calculator/start.js';

start((saved) => restoreModel(saved, (learner) => PORTABLE[learner], { intervals: intervalMethods }));
