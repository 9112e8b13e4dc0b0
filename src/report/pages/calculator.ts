// The calculator for ELR and ELM models, which need little code.
import { restoreModel } from '../../api/model.js';
import { restoreNetwork } from '../../learners/extreme/restore.js';
import { start } from '../calculator/start.js';

start((saved) => restoreModel(saved, () => restoreNetwork));
