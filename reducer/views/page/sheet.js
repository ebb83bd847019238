// The state of a batch of words. A part is what an edit holds still while the slider moves: a sentence, or some cues
// that share one. Its edit is a version, perhaps with the words that a person kept and the rows that they accepted.
// A row is what is listed.
const settings = JSON.parse(document.getElementById("settings").textContent);
const WHOLE = settings.levels.indexOf("100");
const isHard = (unit) => unit === "max_words" || unit === "max_chars";
const measure = (text, unit) => (unit === "max_chars" ? countChars : countWords)(text);

class Sheet extends Words {
  parts = [];
  rows = [];
  level = 0;

  constructor(data) {
    super(data);
    this.textParts = data.textStarts.slice(1).map(() => []);
    for (const version of data.versions) version.bits = atob(version.kept);
  }

  addPart(text, firstSentence, endSentence) {
    const [first, end] = [this.bounds[firstSentence], this.bounds[endSentence]];
    const part = { sheet: this, text, first, end, edit: null, rows: [] };
    this.parts.push(part);
    this.textParts[text].push(part);
    return part;
  }

  addRow(part, fields) {
    const row = { sheet: this, part, text: "", length: 0, status: "ok", risk: 0, unit: settings.unit, ...fields };
    this.rows.push(row);
    row.index = part.rows.push(row) - 1;
    return row;
  }

  /** The first and last of the words that go or stay with this one. */
  welded(word) {
    return [word, word];
  }

  isLocked() {
    return false;
  }

  versionOf(part) {
    return part.edit?.version ?? this.level;
  }

  /** Set a part's words in `kept` as a version has them. */
  load(kept, { first, end }, version) {
    const { bits } = this.versions[version];
    for (let word = first; word < end; word++) kept[word] = (bits.charCodeAt(word >> 3) >> (7 - (word & 7))) & 1;
    return kept;
  }

  /** A part's words in a version, as an edit holds them. */
  choiceOf(part, version) {
    this.spare ??= new Uint8Array(this.kept.length);
    return this.load(this.spare, part, version).subarray(part.first, part.end).join("");
  }

  /** Work out a text's words from the level and the edits. */
  choose(text) {
    const parts = this.textParts[text];
    for (const part of parts) {
      if (part.edit?.kept) this.kept.set(Array.from(part.edit.kept, Number), part.first);
      else this.load(this.kept, part, this.versionOf(part));
    }
    const edited = parts.filter((part) => part.edit);
    const touches = (first, end) =>
      edited.filter((part) => part.first < end && first < part.end).map((part) => part.edit);
    if (edited.length && !this.keepsQuotes) requote(this, this.kept, text, touches);
  }

  refresh(texts = range(0, this.textParts.length)) {
    for (const text of texts) {
      this.choose(text);
      this.update(text);
      for (const part of this.textParts[text]) for (const row of part.rows) row.isStale = true;
    }
  }

  /** The edit that cuts some words or puts them back. One that makes a known version has that version's risk. */
  clicked(part, words) {
    const [before, version] = [part.edit, this.versionOf(part)];
    const choice = () => this.kept.subarray(part.first, part.end).join("");
    const old = choice();
    const wasKept = this.kept[words[0]];
    for (const word of words)
      if (this.kept[word] === wasKept) toggle(this, this.kept, bisect(this.bounds, word) - 1, word);
    part.edit = { version, kept: choice() };
    this.choose(part.text);
    const kept = choice();
    part.edit = before;
    this.choose(part.text);
    if (kept === old) return before;
    const known = this.knownVersions(part).find((each) => this.choiceOf(part, each) === kept);
    return known === undefined ? { version, kept } : this.picked(known);
  }

  picked(version) {
    return version === this.level ? null : { version };
  }
}

const isAccepted = (row) => Boolean(row.part.edit?.accepted?.includes(row.index));
const isDoubted = (row) => ["doubtful", "fragment"].includes(row.status) && !isAccepted(row);
const needsLook = (row) => isDoubted(row) || (Boolean(row.over) && !isAccepted(row));
