// Large variable files, in the shapes that people generate.

function record(index: number): Record<string, unknown> {
  const name = `user${index}`;
  return { name, uid: 1000 + index, comment: `User number ${index}`, groups: ['staff', `team${index % 50}`] };
}

const SHAPES = {
  records: {
    start: 'data:\n',
    entry: (index: number) => `  - name: user${index}
    uid: ${1000 + index}
    comment: User number ${index}
    home: "{{ base }}/user${index}"
    groups: [staff, team${index % 50}]
    keys:
      - ssh-ed25519 AAAA${index} user${index}@example.org
`,
  },
  mappings: {
    start: 'data:\n',
    entry: (index: number) =>
      `  host${index}:\n    ip: 10.0.${index % 250}.${index % 199}\n    port: ${index}\n    up: true\n`,
  },
  words: { start: 'data:\n', entry: (index: number) => `- 10.${index % 250}.${index % 199}.0/24\n` },
  'flow mappings': {
    start: 'data:\n',
    entry: (index: number) => `  - { name: rule ${index}, port: ${index}, from: "10.0.0.0/8", tags: [a, b] }\n`,
  },
  'anchors and blocks': {
    start: 'base: &base\n  shell: /bin/sh\ndata:\n',
    entry: (index: number) =>
      `  - <<: *base\n    name: user${index}\n    note: |\n      Line one of ${index}\n      and line two\n`,
  },
  JSON: { start: '{"data": [\n', entry: (index: number) => `${JSON.stringify(record(index))},\n`, end: '0]}\n' },
};

export type Shape = keyof typeof SHAPES;
export const SHAPE_NAMES = Object.keys(SHAPES) as Shape[];

/** A text of that size which sets `data`, and the length of `data`. */
export function variableFile(shape: Shape, bytes: number): { text: string; length: number } {
  const { start, entry, ...rest } = SHAPES[shape];
  let [text, length] = [start, 0];
  while (text.length < bytes) text += entry(length++);
  return 'end' in rest ? { text: text + rest.end, length: length + 1 } : { text, length };
}
