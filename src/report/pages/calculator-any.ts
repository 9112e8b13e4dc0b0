// The calculator for any learner.
import { load } from '../../api/learners.js';
import { start } from '../calculator/start.js';

start(load);
