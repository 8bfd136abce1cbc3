// Summing up samples, and printing them as Markdown.

export function quantile(samples: number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(fraction * sorted.length))] ?? NaN;
}

export function median(samples: number[]): number {
  return quantile(samples, 0.5);
}

export function figure(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: Math.max(3, Math.floor(Math.log10(value || 1)) + 1) });
}

/** The median, and if there are several samples, their quartiles. */
export function summary(samples: number[]): string {
  const spread = ` (${figure(quantile(samples, 0.25))}–${figure(quantile(samples, 0.75))})`;
  return samples.length === 0 ? "" : figure(median(samples)) + (samples.length > 1 ? spread : "");
}

export function ratio(ours: number[], theirs: number[]): string {
  return theirs.length === 0 ? "" : `${(median(ours) / median(theirs)).toFixed(2)} ×`;
}

export function table(title: string, head: string[], rows: string[][]): void {
  const lines = [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`\n## ${title}\n\n${lines.join("\n")}`);
}

/** Milliseconds that `work` takes. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
