// Rewrites the pages that are generated from declarations.
import { writeFile } from 'node:fs/promises';
import * as compatibility from './pages/compatibility.js';
import * as troubleshooting from './pages/troubleshooting.js';
import * as variables from './pages/variables.js';

await writeFile(compatibility.PAGE, await compatibility.compatibilityPage());
await writeFile(troubleshooting.PAGE, await troubleshooting.troubleshootingPage());
await writeFile(variables.PAGE, await variables.variablesPage());
