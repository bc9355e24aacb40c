import { differential } from './scenario.js';

differential({ name: 'logins-and-locales', kind: 'ssh', volatile: ['backup_file', 'backupdest'] });
