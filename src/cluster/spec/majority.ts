export function majorityOf(voters: number): number {
  return Math.floor(voters / 2) + 1;
}

/** Those that share the commonest value, and the rest. In a tie nobody can be trusted, so all are in the minority. */
export function splitByMajority<T>(
  items: readonly T[],
  valueOf: (item: T) => string,
): { majority: T[]; minority: T[] } {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(valueOf(item), (counts.get(valueOf(item)) ?? 0) + 1);
  const [commonest, runnerUp] = [...counts].sort(([, left], [, right]) => right - left);
  const winner = commonest?.[1] === runnerUp?.[1] ? undefined : commonest?.[0];
  return {
    majority: items.filter((item) => valueOf(item) === winner),
    minority: items.filter((item) => valueOf(item) !== winner),
  };
}
