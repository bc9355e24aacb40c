import { differential } from './scenario.js';

differential({ name: 'files-of-the-system', volatile: ['backup_file'] });
