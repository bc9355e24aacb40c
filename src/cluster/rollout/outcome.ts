// What has become of the nodes after a failure, for the end of its findings.
import type { Code } from '../../core/codes/index.js';
import { FindingsError } from '../../core/errors.js';
import type { Finding } from '../../core/findings.js';
import { listNames, namesOf } from '../spec/spec.js';
import type { Observation } from './observe.js';
import { PARTS } from './parts.js';
import type { NodeView, RolloutView } from './view.js';

const DEATHS: readonly Code[] = ['unit-failed', 'component-down', 'apiserver-down'];

export interface Recovery {
  readonly observation: Observation;
  /** At the failure, and at the end. */
  readonly before: RolloutView;
  readonly after: RolloutView;
  /** By host: what could not be put back. */
  readonly kept: ReadonlyMap<string, string>;
  readonly secondFailure?: FindingsError;
}

function fateOf(node: NodeView, { observation, before, kept, secondFailure }: Recovery): string | undefined {
  const { marked } = before.nodes.find(({ name }) => name === node.name)!;
  const upgraded = marked.filter(
    (part) => PARTS[part].isWrittenByRole && observation.works.get(node.name)?.[part]?.isUpgrade,
  );
  const programs = upgraded.map((part) => `The upgrade of ${PARTS[part].label} there is not undone.`);
  const state = node.isPutBack
    ? `${node.name} has its earlier settings back, ${secondFailure ? 'but does not serve with them either' : 'and serves'}.`
    : marked.length > 0 &&
      `${node.name} has no earlier settings to go back to, and no other node is risked until it serves.`;
  return state ? [state, kept.get(node.name), ...programs].filter(Boolean).join(' ') : undefined;
}

export function withOutcome(failure: FindingsError, recovery: Recovery): FindingsError {
  const { after, observation, secondFailure } = recovery;
  const finished = after.nodes.filter(
    ({ name, changed, marked, isPutBack }) =>
      !isPutBack && marked.length === 0 && changed.some((part) => observation.works.get(name)?.[part]?.restarts.length),
  );
  const rest =
    finished.length > 0 ? [`What was changed on ${listNames(namesOf(finished))} has served, and stays.`] : [];
  const explained = (found: Finding): Finding => {
    const nodes = after.nodes.filter(({ name }) => found.hosts.includes(name));
    const fates = nodes.flatMap((node) => fateOf(node, recovery) ?? []);
    // Only a node that serves again shows that the change was at fault.
    const isProven = !secondFailure && nodes.some(({ isPutBack }) => isPutBack) && DEATHS.includes(found.code);
    return {
      ...found,
      fix: [isProven ? 'Correct the setting and run apply again.' : found.fix, ...fates, ...rest].join(' '),
    };
  };
  return new FindingsError([...failure.findings.map(explained), ...(secondFailure?.findings ?? [])]);
}
