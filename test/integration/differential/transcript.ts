export interface TaskOutcome {
  task: string;
  status: string;
  result: Record<string, unknown>;
}

export interface Transcript {
  tasks: TaskOutcome[];
  recap: string;
}

/** What stands for a value that differs from run to run, or that is a tool's own wording. */
export const ANY = '(any)';

/** Ansible's remarks about itself, and what follows from other keys. */
const NOT_COMPARED = new Set([
  'warnings',
  'deprecations',
  'stdout_lines',
  'stderr_lines',
  'discovered_interpreter_python',
]);

function comparable(json: string, volatile: readonly string[]): Record<string, unknown> {
  return JSON.parse(json, (key, value) => (NOT_COMPARED.has(key) ? undefined : volatile.includes(key) ? ANY : value));
}

/** Reads the output of `ansible-playbook -v` or `tsprov playbook -v` on one host. Of a failure, only the status counts. */
export function parseTranscript(output: string, volatile: readonly string[]): Transcript {
  const [body = '', recap = ''] = output.split(/^PLAY RECAP.*$/m);
  const tasks = body
    .split(/^TASK \[/m)
    .slice(1)
    .map((section) => {
      const task = section.slice(0, section.search(/\] \*/));
      const [, status = 'missing', json] =
        /^(ok|changed|skipping|fatal): \[node1\](?:.*? => (\{.*\}$|\{\n[^]*?^\}))?/m.exec(section) ?? [];
      const hasResult = json !== undefined && (status === 'ok' || status === 'changed');
      return { task, status, result: hasResult ? comparable(json, volatile) : {} };
    });
  return { tasks, recap: recap.trim().replace(/\s+/g, ' ') };
}
