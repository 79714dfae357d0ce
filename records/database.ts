import { RollroomError } from "rollroom";
import { MIGRATIONS } from "./migrations.ts";
import type { Page } from "./shapes.ts";

/** What `wrangler.toml` must bind for records, and the secret that opens the console. */
export interface RecordsBindings {
  /** A D1 database of its own. The module makes the tables. */
  RECORDS: D1Database;
  /** At least 16 characters. Without it, the console opens only on the local development server. */
  CONSOLE_SECRET?: string;
}

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
export const PAGE_SIZE = 20;
/** A cursor that comes after every match's id. */
export const NEWEST = "~";
const MAX_CONFLICTS = 8;

const migrated = new WeakSet<D1Database>();

/** The database, with its tables brought up to date. */
export async function open({ RECORDS: d1 }: RecordsBindings): Promise<Database> {
  if (!d1) throw new RollroomError("bad_option", "The server has no D1 binding named RECORDS. See wrangler.toml.");
  if (!migrated.has(d1)) await migrate(d1);
  migrated.add(d1);
  return new Database(d1);
}

async function migrate(d1: D1Database): Promise<void> {
  const readVersion = async () =>
    (await d1.prepare("SELECT max(version) AS version FROM migrations").first<number | null>("version")) ?? 0;
  // A database that is over its quota of writes can still be read, so nothing is written unless the table is missing.
  let version = await readVersion().catch(async () => {
    await d1.prepare("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)").run();
    return readVersion();
  });
  for (; version < MIGRATIONS.length; version++) {
    const statements = [`INSERT INTO migrations VALUES (${version + 1})`, ...MIGRATIONS[version]];
    try {
      await d1.batch(statements.map((text) => d1.prepare(text)));
    } catch (error) {
      // Another isolate may have been first.
      if ((await readVersion()) <= version) throw error;
    }
  }
}

/** A statement, with its values apart from its text. */
export interface Sql {
  text: string;
  values: unknown[];
}

/** Binds each value as a parameter. A list or an object is bound as JSON, and undefined as NULL. */
export function sql(parts: TemplateStringsArray, ...values: unknown[]): Sql {
  const bindable = (value: unknown) => (typeof value === "object" && value ? JSON.stringify(value) : (value ?? null));
  return { text: parts.join("?"), values: values.map(bindable) };
}

export class Database {
  readonly #d1: D1Database;

  constructor(d1: D1Database) {
    this.#d1 = d1;
  }

  async all<Row>(query: Sql): Promise<Row[]> {
    return (await this.#prepare(query).all<Row>()).results;
  }

  async first<Row>(query: Sql): Promise<Row | undefined> {
    return (await this.all<Row>(query))[0];
  }

  /** Runs all of the statements or none. */
  async write(...statements: Sql[]): Promise<void> {
    if (statements.length > 0) await this.#d1.batch(statements.map((statement) => this.#prepare(statement)));
  }

  /**
   * Reads one JSON value, and writes what `decide` makes of it, as one transaction. D1 keeps no transaction open between
   * calls, so the batch reads the value again and fails if it has changed. It is then all done over.
   */
  async transact<Value>(read: Sql, decide: (value: Value) => Sql[]): Promise<Value> {
    for (let conflicts = 0; ; conflicts++) {
      const [[text]] = await this.#prepare(read).raw<[string]>();
      const value: Value = JSON.parse(text);
      const statements = decide(value);
      if (statements.length === 0) return value;
      // Outside a trigger, SQLite has no way to raise an error but to cause one.
      const guard = { text: `SELECT json(iif((${read.text}) = ?, '0', 'changed'))`, values: [...read.values, text] };
      try {
        await this.write(guard, ...statements);
        return value;
      } catch (error) {
        if (conflicts === MAX_CONFLICTS || !String(error).includes("malformed JSON")) throw error;
      }
    }
  }

  #prepare({ text, values }: Sql): D1PreparedStatement {
    return this.#d1.prepare(text).bind(...values);
  }
}

/** Makes a page of rows that were read with a limit of `PAGE_SIZE + 1`. */
export function pageOf<Row>(rows: Row[], cursorOf: (row: Row) => string): Page<Row> {
  const items = rows.slice(0, PAGE_SIZE);
  return { items, next: rows.length > PAGE_SIZE ? cursorOf(items[PAGE_SIZE - 1]) : undefined };
}
