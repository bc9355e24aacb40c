import { formatFindings } from '../cluster/findings.js';
import { markup, type Markup } from './markup.js';
import { durationOf, hasFailed, type Span, type Timeline } from './timeline.js';
import type { Finding } from '../../core/public-events.js';

interface Case {
  readonly suite: string;
  readonly subject: string;
  readonly name: string;
  readonly milliseconds: number;
  readonly verdict: 'passed' | 'failed' | 'skipped';
  readonly type: string;
  readonly text: string;
}

function taskCase(span: Span, runIsOk: boolean): Case {
  // In a run that succeeded, a `rescue` has made up for the failure.
  const isFailure = !runIsOk && (hasFailed(span) || span.status === 'unfinished');
  return {
    suite: span.play ?? '',
    subject: span.host ?? '',
    name: span.name,
    milliseconds: durationOf(span),
    verdict: isFailure ? 'failed' : span.status === 'skipped' ? 'skipped' : 'passed',
    type: span.status,
    text: span.message,
  };
}

function findingCase(found: Finding, command: string): Case {
  return {
    suite: command,
    subject: found.hosts.join(', ') || command,
    name: found.code,
    milliseconds: 0,
    verdict: found.severity === 'error' ? 'failed' : 'passed',
    type: found.code,
    text: formatFindings([found], (_, text) => text).join('\n'),
  };
}

function caseElement({ subject, name, milliseconds, verdict, type, text }: Case): Markup {
  const body = {
    failed: markup`<failure type="${type}" message="${text.split('\n')[0] || type}">${text}</failure>`,
    skipped: markup`<skipped/>`,
    passed: text && markup`<system-out>${text}</system-out>`,
  }[verdict];
  return markup`    <testcase classname="${subject}" name="${name}" time="${milliseconds / 1000}">${body}</testcase>\n`;
}

function totals(cases: readonly Case[]): Markup {
  const having = (wanted: Case['verdict']): number => cases.filter(({ verdict }) => verdict === wanted).length;
  return markup`tests="${cases.length}" failures="${having('failed')}" errors="0" skipped="${having('skipped')}"`;
}

/** A suite for each play with a case for each task and host, and one for the command with its findings. */
export function junitXml(command: string, { spans, ending: { ok, findings, elapsedMs } }: Timeline): string {
  const whole = { suite: command, subject: command, name: 'succeeds', milliseconds: 0, type: 'failed', text: '' };
  const cases: Case[] = [
    ...spans.filter(({ host }) => host !== null).map((span) => taskCase(span, ok)),
    ...findings.map((found) => findingCase(found, command)),
    { ...whole, verdict: ok ? 'passed' : 'failed' },
  ];
  const suites = [...new Set(cases.map(({ suite }) => suite))].map((name) => {
    const own = cases.filter(({ suite }) => suite === name);
    return markup`  <testsuite name="${name}" ${totals(own)}>\n${own.map(caseElement)}  </testsuite>\n`;
  });
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="${command}" ${totals(cases)} time="${elapsedMs / 1000}">\n${suites}</testsuites>\n`.text;
}
