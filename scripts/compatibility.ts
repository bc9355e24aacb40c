import { writeFile } from 'node:fs/promises';
import { compatibilityPage, PAGE } from './compatibility-page.js';

await writeFile(PAGE, await compatibilityPage());
