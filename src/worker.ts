// The entry of worker threads. The build embeds it in the engine as a string.
import { gramJob } from './engine/gram-job.js';
import { serve } from './engine/worker-calls.js';
import { foldJob } from './learners/extreme/fold-job.js';
import { likelihoodJob } from './learners/extreme/likelihood-job.js';
import { scoreJob } from './learners/score-job.js';
import { boostingJob } from './learners/trees/job.js';

serve([gramJob, foldJob, likelihoodJob, scoreJob, boostingJob]);
