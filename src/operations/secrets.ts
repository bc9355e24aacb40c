import { InputError } from '../core/errors.js';
import type { Finding } from '../core/findings.js';
import type { RunEvent } from '../engine/events.js';
import { parseBoolean } from '../values/boolean.js';
import { parseData } from '../values/data-file.js';
import { pyStr } from '../values/text.js';
import type { Value } from '../values/value.js';
import { credentialsOfProxy, isSecretName, redact, textsIn } from './redact.js';

/** Learns a run's secrets as the run uses them. Looking for them beforehand would evaluate lookups that have effects. */
export class Secrets {
  readonly #texts = new Set<string>();
  readonly #searched = new WeakSet<object>();
  readonly #opened = new Set<string>();
  #known: readonly string[] = [];

  add(text: string | undefined): void {
    // A switch such as kube_encrypt_secret_data has a secret's name.
    if (text && parseBoolean(text.trim()) === undefined) this.#texts.add(text.trim());
  }

  readonly noteVariable = (name: string, value: Value): void => {
    if (isSecretName(name)) return this.addAll(value);
    if (typeof value === 'string' && /_proxy$/i.test(name)) return this.add(credentialsOfProxy(value));
    if (!(value instanceof Map || Array.isArray(value)) || this.#searched.has(value)) return;
    this.#searched.add(value);
    for (const [key, item] of value.entries()) this.noteVariable(typeof key === 'string' ? key : '', item);
  };

  /** A value or a whole file from a vault. Each text in a file of variables is a secret by itself. */
  readonly noteDecrypted = (plaintext: Buffer): void => {
    const text = plaintext.toString();
    if (this.#opened.has(text)) return;
    this.#opened.add(text);
    this.add(text);
    try {
      this.addAll(parseData(text));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  };

  /** The same list until a secret is added, so that the search for them is prepared once. */
  known(): readonly string[] {
    if (this.#known.length < this.#texts.size) this.#known = [...this.#texts];
    return this.#known;
  }

  removeFrom(text: string): string {
    return text && redact(text, this.known());
  }

  removeFromFinding<Found extends Finding<string>>(found: Found): Found {
    // As one text, since a private key spans lines.
    const evidence = found.evidence.length > 0 ? this.removeFrom(found.evidence.join('\n')).split('\n') : [];
    return { ...found, message: this.removeFrom(found.message), evidence, fix: this.removeFrom(found.fix) };
  }

  /** For the progress lines, which show an event's own words, its task's name and its result's steps. */
  removeFromEvent(event: RunEvent): RunEvent {
    const safe = { ...event };
    if ('message' in safe) safe.message = this.removeFrom(safe.message);
    if ('pending' in safe) safe.pending = this.removeFrom(safe.pending);
    if ('name' in safe) safe.name = this.removeFrom(safe.name);
    if ('task' in safe && safe.task) safe.task = { ...safe.task, name: this.removeFrom(safe.task.name) };
    if (!('result' in safe)) return safe;
    const steps = safe.result.get('steps');
    if (!Array.isArray(steps)) return safe;
    const sentences = steps.map((step) => this.removeFrom(pyStr(step)));
    return { ...safe, result: new Map(safe.result).set('steps', sentences) };
  }

  private addAll(value: Value): void {
    for (const text of textsIn(value)) this.add(text);
  }
}
