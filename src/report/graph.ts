import type { PlayNode } from '../operations/graph.js';
import { oneLine } from './style.js';

function labelLines({ name, roles }: PlayNode): string[] {
  return [name, roles.join(', ')].filter(Boolean).map(oneLine);
}

function edges(plays: readonly PlayNode[], arrow: string): string[] {
  return plays.flatMap(({ after }, index) => after.map((earlier) => `  play${earlier} ${arrow} play${index}`));
}

function mermaid(plays: readonly PlayNode[]): string[] {
  const escape = (text: string): string => text.replace(/["#&<>`%]/g, (character) => `#${character.charCodeAt(0)};`);
  const nodes = plays.map((play, index) => `  play${index}["${labelLines(play).map(escape).join('<br>') || ' '}"]`);
  return ['graph LR', ...nodes, ...edges(plays, '-->')];
}

function dot(plays: readonly PlayNode[]): string[] {
  const escape = (text: string): string => text.replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;');
  const nodes = plays.map((play, index) => `  play${index} [label="${labelLines(play).map(escape).join('\\n')}"]`);
  return ['digraph plays {', '  rankdir=LR', '  node [shape=box]', ...nodes, ...edges(plays, '->'), '}'];
}

export const GRAPH_FORMATS = { mermaid, dot };
