/** The sample that this share of the samples do not exceed. NaN if there are none. */
export function percentile(samples: readonly number[], share: number): number {
  return Float64Array.from(samples).sort()[Math.ceil(share * samples.length) - 1] ?? NaN;
}
