// The edits, the slider's level and the language: undoing, and keeping them in the browser for the next visit.
class Edits {
  done = [];
  undone = [];
  level = 0;
  isSaved = true;

  constructor(sheets) {
    this.sheets = sheets;
    this.parts = sheets.flatMap((sheet) => sheet.parts);
    this.key = `reduce ${sheets.map((sheet) => sheet.digest).join()}`;
    this.load();
  }

  load() {
    let saved = null;
    try {
      saved = JSON.parse(localStorage.getItem(this.key));
    } catch {
      this.isSaved = false;
    }
    this.parts.forEach((part, number) => (part.edit = saved?.edits?.[number] ?? null));
    language = saved?.language ?? language;
    this.setLevel(saved?.level ?? 0);
  }

  save() {
    const edits = {};
    this.parts.forEach((part, number) => part.edit && (edits[number] = part.edit));
    try {
      localStorage.setItem(this.key, JSON.stringify({ level: this.level, language, edits }));
      this.isSaved = true;
    } catch {
      this.isSaved = false;
    }
  }

  setLevel(level) {
    this.level = level;
    for (const sheet of this.sheets) Object.assign(sheet, { level }).refresh();
  }

  /** Give some parts new edits, as one step. Like `undo` and `redo`, it returns the parts that changed. */
  make(changes) {
    const step = changes.filter(([part, edit]) => JSON.stringify(part.edit) !== JSON.stringify(edit));
    if (step.length) this.undone = [];
    return this.swap(step, this.done);
  }

  undo() {
    return this.swap(this.done.pop() ?? [], this.undone);
  }

  redo() {
    return this.swap(this.undone.pop() ?? [], this.done);
  }

  swap(step, stack) {
    if (!step.length) return [];
    stack.push(step.map(([part]) => [part, part.edit]));
    for (const [part, edit] of step) part.edit = edit;
    const parts = step.map(([part]) => part);
    for (const sheet of this.sheets)
      sheet.refresh(new Set(parts.filter((part) => part.sheet === sheet).map((part) => part.text)));
    this.save();
    return parts;
  }
}
