import { Markup } from './markup.js';

export const PAGE_STYLE = new Markup(`
:root { color-scheme: light dark; --line: #8884; --ok: #8db3d9; --changed: #e0a030; --bad: #d9453d; --good: #2e9e57; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { margin-bottom: 0; }
h3 { font-size: 1rem; margin: 1.2rem 0 .3rem; }
h2 { font-size: 1.15rem; margin-top: 2rem; border-bottom: 1px solid var(--line); }
pre { font: 13px/1.4 ui-monospace, monospace; white-space: pre-wrap; margin: .4rem 0; padding: .5rem; background: #8881; }
td, th { padding: .1rem 1rem .1rem 0; vertical-align: top; text-align: left; }
th { white-space: nowrap; }
ul { margin: .2rem 0; }
.profile td:nth-child(-n+2) { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.profile td:nth-child(3) { min-width: 4rem; }
summary { cursor: pointer; }
.good, .added { color: var(--good); }
.bad, .removed, .removes, .removal { color: var(--bad); }
.quiet { opacity: .7; }
.finding { border-left: 4px solid var(--changed); padding: 0 .8rem; margin: .8rem 0; }
.finding.error { border-color: var(--bad); }
.finding p { margin: .2rem 0; white-space: pre-wrap; }
.row { display: grid; grid-template-columns: minmax(8rem, 36%) 1fr; gap: .5rem; padding: 1px 0; font-size: 13px; align-items: center; border-top: 1px solid var(--line); }
.row span { white-space: nowrap; }
.axis { display: flex; justify-content: space-between; font-size: 12px; }
.lane { position: relative; height: 16px; margin: 1px 0; }
.bar, .key { background: var(--ok); color: #111; font-size: 12px; line-height: 20px; }
.key { padding: 2px 6px; white-space: nowrap; }
.bar { position: absolute; height: 100%; min-width: 2px; outline: 1px solid Canvas; }
.changed { background: var(--changed); }
.failed, .unreachable { background: var(--bad); color: #fff; }
.ignored, .unfinished { background: #bbb; }
.critical { box-shadow: inset 0 -3px CanvasText; }
`);
