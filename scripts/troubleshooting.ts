import { writeFile } from 'node:fs/promises';
import { PAGE, troubleshootingPage } from './troubleshooting-page.js';

await writeFile(PAGE, await troubleshootingPage());
