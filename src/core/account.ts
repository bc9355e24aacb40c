import { homedir, userInfo } from 'node:os';

export interface Account {
  /** Containers often run under a user ID that has no name. */
  readonly name: string | undefined;
  /** By the account, which HOME may differ from. */
  readonly home: string;
}

let known: Account | undefined;

/** Who runs tsprov. Asked once, since the answer may come from a directory server. */
export function ownAccount(): Account {
  return (known ??= lookUp());
}

/** The name, or the user ID as sudo writes it. */
export function ownUser(): string {
  return ownAccount().name ?? `#${process.getuid?.()}`;
}

function lookUp(): Account {
  try {
    const { username, homedir: home } = userInfo();
    return { name: username, home };
  } catch {
    return { name: undefined, home: homedir() };
  }
}
