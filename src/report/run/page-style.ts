import { Markup } from './markup.js';

export const PAGE_STYLE = new Markup(`
:root { color-scheme: light dark; --line: #8884; --ok: #8db3d9; --changed: #e0a030; --bad: #d9453d; --good: #2e9e57; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { margin-bottom: 0; }
h2 { font-size: 1.15rem; margin-top: 2rem; border-bottom: 1px solid var(--line); }
pre { font: 13px/1.4 ui-monospace, monospace; white-space: pre-wrap; margin: .4rem 0; padding: .5rem; background: #8881; }
td { padding: .1rem 1rem .1rem 0; vertical-align: top; }
td:nth-child(-n+2) { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
td:nth-child(3) { min-width: 4rem; }
summary { cursor: pointer; }
.good, .added { color: var(--good); }
.bad, .removed { color: var(--bad); }
.quiet { opacity: .7; }
.finding { border-left: 4px solid var(--changed); padding: 0 .8rem; margin: .8rem 0; }
.finding.error { border-color: var(--bad); }
.finding p { margin: .2rem 0; white-space: pre-wrap; }
.row { display: grid; grid-template-columns: minmax(4rem, 12%) 1fr; gap: .5rem; padding: 3px 0; border-top: 1px solid var(--line); }
.axis { display: flex; justify-content: space-between; font-size: 12px; }
.lane { position: relative; height: 20px; margin: 1px 0; }
.bar, .key { background: var(--ok); color: #111; font-size: 12px; line-height: 20px; }
.key { padding: 2px 6px; white-space: nowrap; }
.bar { position: absolute; height: 100%; min-width: 2px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; text-indent: 3px; outline: 1px solid Canvas; }
.changed { background: var(--changed); }
.failed, .unreachable { background: var(--bad); color: #fff; }
.ignored, .unfinished { background: #bbb; }
.critical { box-shadow: inset 0 -3px CanvasText; }
`);
