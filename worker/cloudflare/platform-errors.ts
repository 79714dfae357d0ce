import { outageError } from "../../core/wire/outages.ts";

/** Cloudflare flags an overload, but tells of a spent allowance or spending limit only in words. */
const OVER_QUOTA = /Exceeded .*(free tier|spending cap)/i;

type PlatformError = Error & { retryable?: boolean; overloaded?: boolean };

/** Gives an overload or a spent quota its code, and returns any other error as it is. */
export function withOutageCode(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  if (OVER_QUOTA.test(error.message)) return outageError("over_quota", error);
  return (error as PlatformError).overloaded ? outageError("overloaded", error) : error;
}

/**
 * Calls an object, and once more if Cloudflare says that may help, as when the object was reset by a deploy. `call` must
 * make its own stub, since one that has failed stays broken.
 */
export async function callObject<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    const { retryable, overloaded } = (error ?? {}) as PlatformError;
    if (!retryable || overloaded) throw error;
    await scheduler.wait(50 + 100 * Math.random());
    return call();
  }
}
