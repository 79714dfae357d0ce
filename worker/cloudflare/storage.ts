import type { RoomStorage } from "../../room/host.ts";

/** A view would be stored with the whole buffer behind it. */
const trimmed = (bytes: Uint8Array) => (bytes.byteLength === bytes.buffer.byteLength ? bytes : bytes.slice());

/**
 * On SQLite, `kv` and the promise-based methods share one table, and both change it before they return. Only the
 * second can write without holding up sends. A write that fails resets the object, so no promise needs watching.
 */
export function roomStorage(storage: DurableObjectStorage): RoomStorage {
  return {
    get: (key) => storage.kv.get<Uint8Array>(key),
    commit: (key, value) => storage.kv.put(key, trimmed(value)),
    write(key, value, onDurable) {
      void storage.put(key, trimmed(value), { allowUnconfirmed: true });
      if (onDurable) void storage.sync().then(onDurable);
    },
    delete: (key) => void storage.kv.delete(key),
    clear() {
      // Before compatibility date 2026-02-24, deleteAll leaves the alarm.
      void storage.deleteAlarm();
      void storage.deleteAll();
    },
  };
}
