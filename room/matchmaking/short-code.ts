/** There are no vowels, no digits, and no l, v or y, so a code is no word and no letter looks like another. */
const LETTERS = "bcdfghjkmnpqrstwxz";
const SHAPE = new RegExp(`^[${LETTERS}]{4,6}$`);
/** Rude words that people still read without their vowels. Doubled letters are hard to count from a sofa. */
const UNWANTED =
  /(.)\1|f[ckq]|phk|sht|[ck]nt|d[ck]|[ct]ck|ck[sz]|ng[rsz]|nq|f[gq]|tw?t|wtf|stf|gtf|btch|bch|bj|prn|prk|rp[dst]|rtr?d|sx|jz|nz|kms|spc|chnk|wnk|pn[sz]|ps[dt]|cm|dmn|crp|bdsm|std|nsf|sck|hj|jrk|pdf/;

export const MAX_SHORT_CODE_LENGTH = 6;

/** Whether a room's key could have been minted as a short code. */
export const looksShort = (key: string): boolean => SHAPE.test(key);

/** A code such as "kxqtm", to be read from a television. */
export function mintShortCode(length: number): string {
  for (;;) {
    const randoms = crypto.getRandomValues(new Uint32Array(length));
    const code = Array.from(randoms, (random) => LETTERS[random % LETTERS.length]).join("");
    if (!UNWANTED.test(code)) return code;
  }
}
