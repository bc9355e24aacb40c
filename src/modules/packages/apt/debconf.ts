import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import { pyStr } from '../../../values/text.js';
import type { Value } from '../../../values/value.js';
import { checked, flag, probe, requireTool } from '../../support/system-tools.js';
import { runWhenUnlocked } from '../package-lock.js';
import { DEFAULT_LOCK_TIMEOUT } from './apt-arguments.js';

/** Reads `debconf-show`, which marks the questions that were seen with a star. */
function parseAnswers(listing: string): Map<string, string> {
  return new Map(Array.from(listing.matchAll(/^[* ] ([^:\n]+):(.*)$/gm), (match) => [match[1]!, match[2]!.trim()]));
}

function answerText(value: Value, type: string | undefined): string {
  if (type === 'multiselect' && Array.isArray(value)) {
    const stray = value.find((choice) => typeof choice !== 'string');
    if (stray === undefined) return value.map(pyStr).sort().join(', ');
    throw new ModuleFailure(`Invalid value provided for 'multiselect': put quotes around ${pyStr(stray)}`);
  }
  return type === 'boolean' ? pyStr(value).toLowerCase() : pyStr(value);
}

/** debconf-show hides passwords; their file is for root's eyes. */
function storedPassword(database: string, question: string): string | undefined {
  const record = database.split('\n\n').find((fields) => fields.split('\n').includes(`Name: ${question}`));
  return record && (/^Value: (.*)$/m.exec(record)?.[1] ?? '');
}

export const debconfModule = defineModule({
  name: 'ansible.builtin.debconf',
  summary: "Answers one of a Debian package's questions ahead of time, or lists the answers.",
  arguments: {
    name: { type: 'str', required: true, aliases: ['pkg'] },
    question: { type: 'str', aliases: ['selection', 'setting'] },
    vtype: {
      type: 'str',
      choices: ['boolean', 'error', 'multiselect', 'note', 'password', 'seen', 'select', 'string', 'text', 'title'],
    },
    value: { type: 'raw', aliases: ['answer'] },
    unseen: { type: 'bool', default: false },
  },
  requiredTogether: [['question', 'vtype', 'value']],
  async inspect({ name, question, vtype, value, unseen }, context) {
    const wanted = answerText(value ?? '', vtype);
    const isSecret = vtype === 'password';
    const { shown, passwords } = await probe(context.host, {
      shown: sh`debconf-show ${name}`,
      passwords: isSecret ? sh`cat /var/cache/debconf/passwords.dat` : undefined,
    });
    const answers = parseAnswers(checked(requireTool('debconf-show', shown)).stdout);
    const unchanged = { result: { msg: '', current: Object.fromEntries(answers) } };
    if (question === undefined) return unchanged;

    const line = `${name} ${question} ${vtype} ${wanted}`;
    if (line.includes('\n')) throw new ModuleFailure('name, question and value must be one line each');
    const stored = isSecret ? storedPassword(passwords.stdout, question) : answers.get(question);
    const comparable = (text: string | undefined): string | undefined =>
      vtype === 'multiselect' && Array.isArray(value) ? text?.split(/, */).sort().join() : text;
    const isSeen = shown.stdout.includes(`* ${question}:`);
    if (vtype === 'seen' ? String(isSeen) === wanted.toLowerCase() : comparable(stored) === comparable(wanted))
      return unchanged;
    const [before, after] = isSecret ? ['(password omitted)', '(password omitted)'] : [stored ?? '', wanted];
    return {
      result: { msg: '', current: { [question]: after }, previous: { [question]: before } },
      diffs: [{ before: `${question}: ${before}\n`, after: `${question}: ${after}\n` }],
      async apply(host) {
        const program = sh`debconf-set-selections ${flag('-u', unseen)}`;
        checked(await runWhenUnlocked(host, program, DEFAULT_LOCK_TIMEOUT, context, () => `${line}\n`));
      },
    };
  },
});
