// Reads the output of a playbook, which both tools print alike.

/** Each task's status on each host, as `task: host status`. A loop counts once, by its gravest item. */
export function statusesIn(output: string): string[] {
  const gravity = ['skipping', 'ok', 'included', 'changed', 'failed', 'fatal'];
  return output.split(/^(?=TASK \[|RUNNING HANDLER \[|PLAY )/m).flatMap((section) => {
    const task = /^(?:TASK|RUNNING HANDLER) \[(.*)\]/.exec(section)?.[1];
    const byHost = new Map<string, number>();
    for (const [, status, host] of section.matchAll(/^(skipping|ok|changed|failed|fatal): \[([\w.-]+)/gm))
      byHost.set(host!, Math.max(byHost.get(host!) ?? 0, gravity.indexOf(status!)));
    return task
      ? [...byHost]
          .sort(([left], [right]) => left.localeCompare(right))
          .map(([host, status]) => `${task}: ${host} ${gravity[status]}`)
      : [];
  });
}

export function recapIn(output: string): string[] {
  return (
    output
      .split('PLAY RECAP')
      .at(-1)!
      .match(/^\S+ +: ok=.*/gm) ?? []
  ).map((line) => line.replace(/ +/g, ' ').trim());
}
