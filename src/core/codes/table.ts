/** What the troubleshooting page says of each code. */
export type CodeTable = Readonly<Record<string, { readonly meaning: string; readonly fix: string }>>;
