/** Where the Vite plugin answers with a `SourcePlace`, given a `url`, `line` and `column` from a stack trace. */
export const LOCATE_ROUTE = "/@rollroom/locate";

/** A line of the author's source. */
export interface SourcePlace {
  file: string;
  line: number;
  text: string;
}
