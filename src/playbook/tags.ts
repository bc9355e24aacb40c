export interface TagSelection {
  /** Empty means `all`. */
  readonly tags: readonly string[];
  readonly skipTags: readonly string[];
}

/** Whether `--tags` and `--skip-tags` let a task with these tags run. */
export function isSelected(taskTags: readonly string[], { tags, skipTags }: TagSelection): boolean {
  const own = taskTags.length > 0 ? taskTags : ['untagged'];
  const isAlways = own.includes('always');
  const matches = (names: readonly string[]): boolean => own.some((tag) => names.includes(tag));
  const isTagged = taskTags.some((tag) => tag !== 'untagged');
  const isCovered = tags.length === 0 || tags.includes('all') || (isTagged && tags.includes('tagged'));
  if (!isAlways && !matches(tags) && (!isCovered || own.includes('never'))) return false;
  if (skipTags.includes('all')) return isAlways && !skipTags.includes('always');
  return !matches(skipTags) && !(isTagged && skipTags.includes('tagged'));
}
