export interface ExecResult {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

export function outputOf({ exitCode, stdout, stderr }: ExecResult, host: string, script: string): string {
  if (exitCode !== 0) throw new Error(`exit code ${exitCode} on ${host} from: ${script}\n${stdout}${stderr}`);
  return stdout.trim();
}
