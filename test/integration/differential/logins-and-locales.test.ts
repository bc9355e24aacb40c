import { differential } from './scenario.js';

differential({ name: 'logins-and-locales', kind: 'ssh', volatile: ['backupdest'] });
