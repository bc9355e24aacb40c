import type { Section } from './section.js';

function retired(variable: string, what: string, successor: string, entry: string): Section {
  const fate = `Kubespray has dropped ${what}. tsprov does not install it, and leaves a running one alone.`;
  return { names: [variable], advice: `${fate} To install ${successor}, write: tsprov_charts: [{ ${entry} }]` };
}

/** Add-ons whose projects have ended, each with the line that installs a replacement. */
export const RETIRED: readonly Section[] = [
  retired(
    'ingress_nginx_enabled',
    'ingress-nginx',
    'Traefik behind a Service of the type LoadBalancer',
    'name: traefik, namespace: traefik, repo: "https://traefik.github.io/charts", chart: traefik, version: 40.1.0',
  ),
  retired(
    'dashboard_enabled',
    'the dashboard',
    'Headlamp',
    'name: headlamp, namespace: headlamp, repo: "https://kubernetes-sigs.github.io/headlamp", chart: headlamp, version: 0.45.0',
  ),
];
