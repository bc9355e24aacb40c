/** The environment that makes Ansible run its modules through Mitogen, if TSPROV_MITOGEN says where that is. */
export function mitogenSettings(): NodeJS.ProcessEnv | undefined {
  const plugins = process.env.TSPROV_MITOGEN;
  return plugins ? { ANSIBLE_STRATEGY: 'mitogen_linear', ANSIBLE_STRATEGY_PLUGINS: plugins } : undefined;
}
