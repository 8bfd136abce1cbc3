// Prints each interface's figures for every call, and then the summary that the manual has.

import { figure, median, table } from "../report.ts";

export interface Sample {
  milliseconds: number;
  processorMilliseconds: number;
  requests: number;
  bytes: number;
}

/** One interface at one size. */
export interface Measurements {
  /** By the call's label. */
  samples: Map<string, Sample[]>;
  peakMemory: number;
}

function typical({ samples }: Measurements, label: string, kind: keyof Sample): number {
  return median(samples.get(label)?.map((sample) => sample[kind]) ?? []);
}

/** The label that has the highest `value`, with that value. */
function highest(labels: string[], value: (label: string) => number, unit: string): string {
  const label = labels.reduce((worst, label) => (value(label) > value(worst) ? label : worst));
  return `${figure(value(label))}${unit}: ${label}`;
}

/** Each interface has its measurements from the smallest size to the largest. */
export function report(interfaces: Map<string, Measurements[]>): void {
  const summaries = [...interfaces].map(([name, sizes]) => {
    const labels = [...(sizes[0]?.samples.keys() ?? [])];
    const each = (value: (size: Measurements) => number) => sizes.map((size) => figure(value(size))).join(" → ");
    const growth = (label: string) => {
      const times = sizes.map((size) => typical(size, label, "processorMilliseconds"));
      return Number(times.at(-1)) / Number(times[0]);
    };
    const rows = labels.map((label) => {
      const cell = (kind: keyof Sample, unit = 1) => each((size) => typical(size, label, kind) / unit);
      return [label, cell("requests"), cell("bytes", 1000), cell("milliseconds"), cell("processorMilliseconds"), `${figure(growth(label))} ×`];
    });
    table(`Every tool: ${name}`, ["Usual size → ten times that", "Requests", "kB read", "ms", "CPU ms", "Growth in CPU"], rows);
    return [
      name,
      each((size) => median(labels.map((label) => typical(size, label, "milliseconds")))),
      sizes.map((size) => highest(labels, (label) => typical(size, label, "milliseconds"), "")).join(" → "),
      highest(labels, growth, " ×"),
      each((size) => size.peakMemory),
    ];
  });
  table("Every tool", ["Usual size → ten times that", "Median call, ms", "Slowest call, ms", "Steepest growth in CPU", "Peak MiB"], summaries);
}
