// Subtitles: a row for each cue. One that is edited is laid out as reducer/subtitles/layout.py does it.
const TIE = "\0";
const [TIED, AFTER_COMMA, AFTER_STOP, NEW_LINE] = [600, -250, -500, 1e9];
const readingLength = (shown) => sum(shown.split("\n"), (line) => countChars(line.trim()));
const cueLength = (shown) =>
  measure(
    shown
      .split("\n")
      .map((line) => line.trim())
      .join(" ")
      .trim(),
    settings.unit,
  );

class CueSheet extends Sheet {
  keepsQuotes = true;

  constructor(data) {
    super(data);
    this.ties = new Set(data.ties);
    const parts = this.textParts.map((_, text) => this.addPart(text, ...data.textSentences.slice(text, text + 2)));
    for (const cue of data.cues) {
      const size = cueLength(cue.variants[cue.levels[WHOLE]].shown);
      this.addRow(parts[cue.text], { cue, size, opens: !parts[cue.text].rows.length });
    }
    this.rows.sort((one, other) => one.cue.number - other.cue.number);
  }

  label(word) {
    return this.spellings[word];
  }

  isLocked(word) {
    const { rows } = this.textParts[bisect(this.textStarts, this.starts[word]) - 1][0];
    return rows.some((row) => row.cue.locked && row.start < this.ends[word] && this.starts[word] < row.stop);
  }

  /** Other versions may have other times. */
  knownVersions(part) {
    return [this.versionOf(part)];
  }

  update(text) {
    const [part] = this.textParts[text];
    const [version, isEdited] = [this.versionOf(part), Boolean(part.edit?.kept)];
    if (isEdited) this.choiceOf(part, version);
    const [cells, oldCells] = isEdited ? [this.kept, this.spare].map((kept) => this.cells(text, kept)) : [];
    for (const row of part.rows) {
      const { cue } = row;
      const variant = cue.variants[cue.levels[version]];
      const lines = shifted(cue.copies[0].lines, variant.shifts);
      const [start, stop] = lines.length ? [lines[0].at, lines.at(-1).at + lines.at(-1).size] : [0, 0];
      Object.assign(row, variant, { start, stop, lines, text: variant.shown });
      if (isEdited && this.isChanged(start, stop)) Object.assign(row, { status: "edited", risk: null, cut: null });
      if (isEdited && cells(start, stop - start).join("|") !== oldCells(start, stop - start).join("|"))
        this.rewrite(row, cells);

      row.extension = Math.round(1000 * (row.end - cue.variants[cue.levels[WHOLE]].end)) / 1000;
      const seconds = row.end - cue.start;
      const read = readingLength(row.text);
      const widths = row.text
        .split("\n")
        .map((line) => countChars(line.trim()))
        .filter(Boolean);
      row.length = cueLength(row.text);
      row.speed = seconds > 0 ? Math.ceil((10 * read) / seconds - 1e-6) / 10 : null;
      row.tooFast = settings.unit === "max_cps" && read > Math.floor(settings.length * Math.max(seconds, 0) + 1e-6);
      row.tooWide = widths.length > this.screen.lines || Math.max(...widths) > this.screen.width;
      row.tooWide &&= ["over", "edited"].includes(row.status);
      row.over =
        row.tooFast || row.tooWide || row.status === "over" || (isHard(row.unit) && row.length > settings.length);
    }
  }

  /** Whether a sentence with a word in this stretch differs from the version that was edited. */
  isChanged(start, stop) {
    const [first, last] = [bisect(this.ends, start), bisect(this.starts, stop - 1) - 1].map((word) =>
      bisect(this.bounds, word),
    );
    return range(this.bounds[first - 1], this.bounds[last] ?? 0).some((word) => this.kept[word] !== this.spare[word]);
  }

  rewrite(row, cells) {
    const { cue, start, stop, shifts } = row;
    const whole = cue.variants[cue.levels[WHOLE]];
    if (!shifts.some(Boolean) && cells(start, stop - start).join("") === this.slice(start, stop)) {
      return Object.assign(row, { text: whole.shown, texts: whole.texts });
    }
    const laid = cue.copies.map((copy) => this.layOut(shifted(copy.lines, shifts), cells));
    const written = (lines, form) =>
      lines.map((chunks) => chunks.map((chunk) => chunk[form]).join(" ")).join(this.screen.rolls ? " " : "\n");
    row.text = written(laid[0], "shown");
    row.texts = cue.copies.map(({ above, below }, at) => above + written(laid[at], "raw") + below);
  }

  /** The lines on screen, each as the chunks between which it may break. */
  layOut(lines, cells) {
    const { width, lines: most } = this.screen;
    const turns = this.turns(lines, cells);
    const wrapped = turns.flatMap((turn) => wrap(turn, width));
    if (wrapped.length <= most || lines.some((line) => line.named)) return wrapped;
    const shared = wrap(turns.flat(), width);
    return shared.length <= most ? shared : wrapped;
  }

  turns(lines, cells) {
    const turns = [[]];
    const empty = () => ({ raw: "", shown: "", cost: 0 });
    const append = (to, { raw, shown }) => Object.assign(to, { raw: to.raw + raw, shown: to.shown + shown });
    const trimmed = (chunk, trim) => ({ raw: chunk.raw[trim](), shown: chunk.shown[trim]() });
    let [waiting, spaced] = [empty(), true]; // opening tags and marks wait for the word that they stand before
    for (const line of lines) {
      if (line.turn && turns.at(-1).length) turns.push([]);
      const chunks = turns.at(-1);
      const own = cells(line.at, line.size).map((cell, at) =>
        cell === " " && this.ties.has(line.at + at) ? TIE : cell,
      );
      append(waiting, line.lead);
      spaced ||= !chunks.length || cells(line.at - 1, 1)[0] !== "" || /^ ./.test(own.find(Boolean) ?? "");
      const stretches = [empty()];
      for (const piece of weave(line, (start, end) => this.slice(line.at + start, line.at + end), own).pieces) {
        for (const part of piece.raw ? [piece] : piece.split(/([ \0])/)) {
          if (part === " " || part === TIE) stretches.push({ ...empty(), after: part });
          else append(stretches.at(-1), piece.raw ? part : { raw: part, shown: part });
        }
      }
      for (const stretch of stretches) {
        spaced ||= Boolean(stretch.after);
        if (stretch.after === TIE && chunks.length) chunks.at(-1).cost = TIED;
        if (stretch.shown) {
          if (spaced) chunks.push(empty());
          const cost = /[.!?]$/.test(stretch.shown) ? AFTER_STOP : AFTER_COMMA * /[,;:]$/.test(stretch.shown);
          append(chunks.at(-1), append(waiting, stretch)).cost = cost;
          [waiting, spaced] = [empty(), false];
        } else append(stretch.raw.startsWith("</") && chunks.length && !waiting.raw ? chunks.at(-1) : waiting, stretch);
      }
      if (!chunks.length && (line.size || !waiting.shown)) append(waiting, trimmed(line.trail, "trimStart"));
      else {
        if (!chunks.length) chunks.push(empty());
        append(chunks.at(-1), trimmed(append(waiting, line.trail), "trimEnd"));
        waiting = empty();
      }
    }
    const filled = turns.filter((turn) => turn.length);
    if (!filled.length) return [[waiting]];
    append(filled.at(-1).at(-1), waiting);
    return filled;
  }

  isRiskiest(row, word) {
    return row.cut[0] <= this.starts[word] && this.starts[word] < row.cut[1];
  }

  options({ cue }) {
    const versions = new Map([0, WHOLE, this.level].map((version) => [cue.levels[version], version]));
    return Array.from(versions, ([variant, version]) => {
      const { shown, risk } = cue.variants[variant];
      return { version, text: shown, length: cueLength(shown), risk };
    });
  }

  /** The file, with each cue's text and end in the old ones' places. */
  written() {
    const slice = slicer(this.source);
    const cues = this.slots.map(([, , , text]) => ({ text, end: "" }));
    for (const { cue, texts, ends } of this.rows) {
      cue.copies.forEach(({ slot, line }, at) => {
        const [above, below] = cues[slot].text.split("\n");
        cues[slot].text = { old: `${texts[at]}\n${below}`, new: `${above}\n${texts[at]}` }[line] ?? texts[at];
        cues[slot].end ||= ends[at];
      });
    }
    let [written, at] = [this.marked ? "\ufeff" : "", 0];
    const put = ([start, end], text) => ([written, at] = [written + slice(at, start) + text, end]);
    this.slots.forEach(([time, place, lineBreak, old], number) => {
      const { text, end } = cues[number];
      if (end) put(time, end);
      // An empty line would end a cue of SRT or WebVTT.
      if (text !== old)
        put(
          place,
          text
            .split("\n")
            .join(lineBreak)
            .replace(/^[\r\n]+/, ""),
        );
    });
    return written + slice(at);
  }
}

/** A cue's lines, once words have moved to or from its neighbours. */
function shifted(lines, [before, after]) {
  return lines.map((line, number) => {
    const [early, late] = [before * (number === 0), after * (number === lines.length - 1)];
    return early || late ? { ...line, at: line.at + early, size: line.size - early + late } : line;
  });
}

/** The fewest lines, as even as the sense allows. */
function wrap(chunks, limit) {
  const widths = chunks.map((chunk) => countChars(chunk.shown) + 1);
  if (sum(widths, Number) <= limit + 1) return [chunks];
  const best = [{ cost: 0, lines: [] }];
  chunks.forEach((_, start) => {
    for (let end = start + 1, slack = limit + 1; end <= chunks.length; end++) {
      if ((slack -= widths[end - 1]) < 0 && end > start + 1) break;
      const cost = best[start].cost + NEW_LINE + slack * slack + chunks[end - 1].cost;
      if (!(best[end]?.cost <= cost)) best[end] = { cost, lines: [...best[start].lines, chunks.slice(start, end)] };
    }
  });
  return best.at(-1).lines;
}
