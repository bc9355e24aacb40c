// A string carries no mark, so what the user has tagged `!unsafe` is known again by its content.
const unsafeTexts = new Set<string>();

export function markUnsafe(text: string): string {
  unsafeTexts.add(text);
  return text;
}

export function isMarkedUnsafe(text: string): boolean {
  return unsafeTexts.has(text);
}
