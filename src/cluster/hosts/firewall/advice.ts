import type { Finding } from '../../../core/findings.js';
import { mendFor, toolOf, type Opening } from './mend.js';
import type { Firewall } from './read.js';
import type { Block } from './rules.js';

/** A finding that a firewall on its one host causes. `commands`, run there as root, mend it. */
export interface FirewallFinding extends Finding {
  readonly commands: readonly string[];
}

export function isFirewallFinding(found: Finding): found is FirewallFinding {
  return 'commands' in found;
}

/** Completes a finding with the rules that send its connections elsewhere. They are another's, so tsprov deletes none. */
export function blameDiversions(found: Finding, blocks: readonly Block[]): Finding {
  const host = found.hosts[0]!;
  const distinct = (describe: (block: Block) => string): string[] => [...new Set(blocks.map(describe))];
  const verb = blocks.some(({ certainty }) => certainty === 'certain') ? 'sends' : 'seems to send';
  const targets = distinct(({ diversion }) => diversion!.target).join(' and ');
  const place = ({ table }: Block): string => (table.tool === 'nft' ? `nftables (table ${table.name})` : toolOf(table));
  return {
    ...found,
    message: `${found.message}: a NAT rule of ${distinct(place).join(' and ')} on ${host} ${verb} it to ${targets}`,
    evidence: [...found.evidence, ...distinct(({ rule }) => `${host}: ${rule}`)],
    fix: [
      `If nothing needs the rule any more, run as root on ${host}:`,
      ...distinct(({ table, deletion }) => `${toolOf(table)} ${deletion}`),
      'Remove it also from whatever made it: saved rules, a published port of a container, or a hostPort or a Service.',
    ].join('\n'),
  };
}

export interface Obstacle {
  readonly block: Block;
  readonly opening: Opening;
}

/** Completes a finding with the firewall's name, its rules and the commands that mend it. */
export function blameFirewall(found: Finding, firewall: Firewall, obstacles: readonly Obstacle[]): FirewallFinding {
  const host = found.hosts[0]!;
  const mends = obstacles.map(({ block, opening }) => mendFor(firewall, block, opening));
  const names = [...new Set(mends.map((mend) => mend.firewall))].join(' and ');
  const commands = [...new Set(mends.flatMap((mend) => mend.commands))];
  const reloads = commands.filter((command) => command.endsWith('--reload'));
  const ordered = [...commands.filter((command) => !reloads.includes(command)), ...reloads];
  const verb = obstacles.some(({ block }) => block.certainty === 'certain') ? 'blocks' : 'seems to block';
  const unsaved = 'No saved rules were found: add the same to whatever sets up this firewall at boot.';
  return {
    ...found,
    message: `${found.message}: ${names} on ${host} ${verb} it`,
    evidence: [...found.evidence, ...new Set(obstacles.map(({ block }) => `${host}: ${block.rule}`))],
    fix: [
      `Set tsprov_open_firewall: true, or run as root on ${host}:`,
      ...ordered,
      ...(mends.every(({ lasts }) => lasts) ? [] : [unsaved]),
    ].join('\n'),
    commands: ordered,
  };
}
