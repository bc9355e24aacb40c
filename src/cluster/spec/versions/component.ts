export interface Release {
  readonly version: string;
  /** SHA-256 of its files, by the end of their path on the publisher's site. */
  readonly sums?: Readonly<Record<string, string>>;
  /** The oldest Kubernetes whose clusters get it by default, where that is not `needs`. */
  readonly defaultFrom?: string;
  // The rest holds for the whole minor release, and stands on its first entry. Kubernetes is named by its minor.
  /** The last day of its publisher's support. A minor release without an entry ended no later than the next newer. */
  readonly ends?: string;
  /** The oldest Kubernetes that it works with. */
  readonly needs?: string;
  /** The newest Kubernetes that its publisher tests it with. */
  readonly testedUpTo?: string;
}

export interface Component {
  readonly label: string;
  /** Newest first. An earlier default stays, so that the clusters that run it can still be given hosts. */
  readonly releases: readonly [Release, ...Release[]];
}
