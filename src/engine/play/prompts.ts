import type { Play, VariablePrompt } from '../../playbook/tree.js';
import type { Templar } from '../../template/templar.js';
import { toDict } from '../../values/plain.js';
import { pyStr } from '../../values/text.js';
import { trustedText, type Dict, type Value } from '../../values/value.js';
import type { RunState } from '../state.js';

async function answerTo({ ask, signal, emit }: RunState, prompt: VariablePrompt, templar: Templar): Promise<Value> {
  const fallback = templar.resolve(prompt.default ?? null);
  if (!ask) {
    emit({ type: 'warning', message: 'Not prompting as we are not in interactive mode' });
    return fallback;
  }
  const question = `${pyStr(templar.resolve(prompt.prompt ?? prompt.name))}${fallback === null ? '' : ` [${pyStr(fallback)}]`}: `;
  const options = { echo: !prompt.isPrivate, signal };
  for (;;) {
    const answer = await ask(question, options);
    if (!prompt.confirm || answer === (await ask(`confirm ${question}`, options)))
      return answer === '' ? (fallback ?? '') : answer;
    emit({ type: 'warning', message: 'The values entered do not match' });
  }
}

/** Asks a play's `vars_prompt`, but for what `-e` has answered. */
export async function promptVariables(run: RunState, play: Play, templar: Templar): Promise<Dict> {
  const answers: Dict = new Map();
  for (const prompt of play.prompts.filter(({ name }) => !run.extraVariables.has(name))) {
    const answer = pyStr(await answerTo(run, prompt, templar));
    if (prompt.encrypt === undefined) {
      answers.set(prompt.name, prompt.unsafe ? answer : trustedText(answer, play.position));
    } else {
      const given = toDict({
        answer,
        scheme: prompt.encrypt,
        salt: prompt.salt ?? null,
        size: prompt.saltSize ?? null,
      });
      answers.set(
        prompt.name,
        templar.withVariables(given).evaluate('answer | password_hash(scheme, salt, size)', play.position),
      );
    }
  }
  return answers;
}
