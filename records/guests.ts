import { RollroomError } from "rollroom";
import { type Database, sql } from "./database.ts";
import { digest, fromHex, hash, randomHex, toHex } from "./hashes.ts";

// A guest is a random credential that a browser made, and their id is a hash of it. So making a guest stores nothing,
// signing in needs no database, and nothing in the database signs anyone in.

const CREDENTIAL = /^guest\.[0-9a-f]{64}$/;
const TRANSFER_MS = 600_000;
/** A key seals only one message, so this need not vary. */
const CIPHER = { name: "AES-GCM", iv: new Uint8Array(12) };

/** Undefined unless `auth` is a guest's credential. */
export async function guestId(auth: string | undefined): Promise<string | undefined> {
  return auth && CREDENTIAL.test(auth) ? `guest-${(await hash("guest", auth)).slice(0, 32)}` : undefined;
}

const keyOf = async (code: string) =>
  crypto.subtle.importKey("raw", await digest("transfer key", code), CIPHER.name, false, ["encrypt", "decrypt"]);

/** Gives a code for the credential, in place of the guest's last. The credential waits sealed by the code, which is not kept. */
export async function offerTransfer(db: Database, user: string, credential: string): Promise<string> {
  const code = randomHex(16);
  const sealed = await crypto.subtle.encrypt(CIPHER, await keyOf(code), new TextEncoder().encode(credential));
  await db.write(sql`
    REPLACE INTO transfers VALUES (${await hash("transfer", code)}, ${user}, ${toHex(sealed)}, ${Date.now() + TRANSFER_MS})`);
  return code;
}

/** Gives the credential, once. */
export async function acceptTransfer(db: Database, code: string): Promise<string> {
  const offer = await db.first<{ sealed: string; expires_at: number }>(sql`
    DELETE FROM transfers WHERE hash = ${await hash("transfer", code)} RETURNING sealed, expires_at`);
  if (!offer || Date.now() >= offer.expires_at) {
    throw new RollroomError("bad_token", "This link has been used, or is over ten minutes old. Make another.");
  }
  return new TextDecoder().decode(await crypto.subtle.decrypt(CIPHER, await keyOf(code), fromHex(offer.sealed)));
}
