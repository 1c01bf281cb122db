// What the browser keeps: drafts, and changes that the gradebook is not known to have.

/** @type {Start} */
const start = JSON.parse(document.getElementById("start")?.textContent ?? "");

/** One entry of localStorage for each record, so that two tabs never overwrite each other's.
 * @template Record */
class Shelf {
  static works = true;
  /** @type {Map<string, Record>} */
  records = new Map();

  /** @param {string} kind */
  constructor(kind) {
    this.prefix = `statlabs ${start.store} ${kind} `;
    this.attempt(() => {
      for (const [key, value] of Object.entries(localStorage)) this.mirror(key, value);
    });
    addEventListener("storage", (event) => this.mirror(event.key ?? "", event.newValue));
  }

  /** @param {string} key @param {string | null} value */
  mirror(key, value) {
    if (!key.startsWith(this.prefix)) return;
    const name = key.slice(this.prefix.length);
    if (value === null) this.records.delete(name);
    else this.records.set(name, JSON.parse(value));
  }

  /** @param {() => void} use */
  attempt(use) {
    try {
      use();
    } catch {
      Shelf.works = false; // storage is full or forbidden
    }
  }

  /** @param {string} name @param {Record} record */
  put(name, record) {
    this.records.set(name, record);
    this.attempt(() => localStorage.setItem(this.prefix + name, JSON.stringify(record)));
  }

  /** @param {string} name */
  drop(name) {
    this.records.delete(name);
    this.attempt(() => localStorage.removeItem(this.prefix + name));
  }

  /** In the order of their names. */
  all() {
    return [...this.records].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, record]) => record);
  }
}

const kept = {
  marks: /** @type {Shelf<Given>} */ (new Shelf("mark")),
  edits: /** @type {Shelf<ItemEdit>} */ (new Shelf("edit")),
  drafts: /** @type {Shelf<Draft>} */ (new Shelf("draft")),
  notes: /** @type {Shelf<string>} */ (new Shelf("note")),
};

const marker = () => start.user || kept.notes.records.get("who") || "";
const randomName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
const keptIds = () => [...kept.marks.records.keys(), ...kept.edits.records.keys()];
const keptChanges = () => ({ edits: kept.edits.all(), marks: kept.marks.all() });

/** Ids sort in the order in which they were made, even if the clock is put back.
 * @param {string} question @param {string} base @returns {Change} */
function newChange(question, base) {
  const number = Math.max(Date.now(), Number(kept.notes.records.get("count") ?? 0) + 1);
  kept.notes.put("count", String(number));
  const when = new Date().toISOString();
  return { id: `${number}-${randomName()}`, who: marker(), when, question, base };
}

function unsentCount() {
  const downloaded = start.address ? "" : (kept.notes.records.get("downloaded") ?? "");
  return keptIds().filter((id) => id > downloaded).length;
}

function download() {
  const text = JSON.stringify({ format: start.format, lab: start.lab, ...keptChanges() }, null, 1);
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  make("a", { href, download: start.file_name }).click();
  kept.notes.put("downloaded", keptIds().sort().at(-1) ?? "");
  showSaving();
}
