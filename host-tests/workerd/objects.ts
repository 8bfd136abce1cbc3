// Copies the Durable Objects that workerd keeps on disk to plain files, and back:
//
//   node objects.ts save WORKERD_STATE FILES
//   node objects.ts load FILES WORKERD_STATE
//
// Each object's schema is `<id>.sql`, and its rows lie in `<id>/` as a state directory's records do.
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";

interface Row {
  name: string;
  expires_ms: number | null;
  revision: string;
  value: Uint8Array;
}

/** The `uniqueKey` in `serve`. */
const NAMESPACE = "state";

function save(from: string, to: string): void {
  for (const file of fs.globSync(path.join(from, NAMESPACE, "*.sqlite"))) {
    const database = new DatabaseSync(file);
    const schema = database.prepare("SELECT sql FROM sqlite_master WHERE tbl_name = 'entries' AND sql NOT NULL").all();
    if (schema.length === 0) continue;
    const object = path.join(to, path.basename(file, ".sqlite"));
    fs.mkdirSync(object, { recursive: true });
    fs.writeFileSync(`${object}.sql`, schema.map((entry) => `${entry.sql as string};\n`).join(""));
    for (const row of database.prepare("SELECT * FROM entries").all() as unknown as Row[]) {
      const slot = path.join(object, row.name);
      fs.mkdirSync(slot);
      fs.writeFileSync(path.join(slot, `${row.revision}.${String(row.expires_ms ?? "never")}`), "");
      fs.writeFileSync(`${slot}.${row.revision}`, row.value);
    }
  }
}

function load(from: string, to: string): void {
  fs.mkdirSync(path.join(to, NAMESPACE));
  for (const schema of fs.globSync(path.join(from, "*.sql"))) {
    const id = path.basename(schema, ".sql");
    const database = new DatabaseSync(path.join(to, NAMESPACE, `${id}.sqlite`));
    database.exec(fs.readFileSync(schema, "utf8"));
    const insert = database.prepare("INSERT INTO entries (name, expires_ms, revision, value) VALUES (?, ?, ?, ?)");
    for (const head of fs.globSync(path.join(from, id, "*", "*"))) {
      const slot = path.dirname(head);
      const [revision = "", expiry] = path.basename(head).split(".");
      const value = fs.readFileSync(`${slot}.${revision}`);
      insert.run(path.basename(slot), expiry === "never" ? null : Number(expiry), revision, value);
    }
    database.close();
  }
}

const [direction, from = "", to = ""] = process.argv.slice(2);
(direction === "save" ? save : load)(from, to);
