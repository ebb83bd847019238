// Text and documents: a row for each sentence.
class ProseSheet extends Sheet {
  constructor(data) {
    super(data);
    [this.sourceStarts, this.sourceEnds] = fromSteps(data.sources);
    [this.labels, this.welds, this.locked] = [new Map(), new Map(), new Set()];
    const runs = Object.values(data.marked).flatMap((record) => record.runs);
    for (const run of runs) for (const span of run.spans) if (span.kind <= ATOMIC && span.shown) this.weld(run, span);
    const runAt = new Map(runs.map((run) => [bisect(this.ends, run.at), run]));

    this.records = data.limits.map(([unit, limit], number) => {
      const [first, end] = data.recordTexts.slice(number, number + 2);
      const record = { sheet: this, first, rows: [], ...data.marked[first] };
      for (const text of range(first, end)) {
        let [run, group] = [];
        for (const sentence of range(data.textSentences[text], data.textSentences[text + 1])) {
          const part = this.addPart(text, sentence, sentence + 1);
          const opens = runAt.has(part.first) || !group || /[\r\n]/.test(this.gapBefore(part.first));
          run = runAt.get(part.first) ?? run;
          // A group is the sentences that share a limit.
          const isAlone = settings.per === "sentence";
          if (isAlone || !group) group = { rows: [], limit, spent: data.spent[unit]?.[isAlone ? sentence : text] ?? 0 };
          const [start, stop] = [this.starts[part.first], this.ends[part.end - 1]];
          const size = measure(this.slice(start, stop), unit);
          const lines = [{ at: start, size: stop - start }];
          const row = this.addRow(part, { sentence, start, stop, lines, size, opens, run, group, unit });
          for (const { rows } of [record, group]) rows.push(row);
        }
      }
      return record;
    });
  }

  /** The words of a link, some code or a placeholder are one, under their own text. */
  weld(run, span) {
    const [start, end] = [run.at + span.place, run.at + span.place + sizeOf(span)];
    const [first, last] = [bisect(this.ends, start), bisect(this.starts, end - 1) - 1];
    if (first > last) return;
    const from = this.welded(first)[0];
    const known = this.labels.get(from) ?? { text: "", end: this.starts[from] };
    const text = known.text + this.slice(known.end, Math.max(start, known.end)) + (span.label ?? span.raw);
    this.labels.set(from, { text, end });
    for (const word of range(from, last + 1)) {
      this.welds.set(word, [from, last]);
      if (span.kind === FIXED || this.locked.has(from)) this.locked.add(word);
    }
  }

  welded(word) {
    return this.welds.get(word) ?? [word, word];
  }

  isLocked(word) {
    return this.locked.has(word);
  }

  /** What a person reads for a word: nothing, if it is a later one of a weld. */
  label(word, spelling = this.spellings[word]) {
    if (!this.welds.has(word)) return spelling;
    const label = this.labels.get(word);
    return label && this.welded(word)[0] === word
      ? label.text + this.slice(label.end, this.ends[this.welded(word)[1]])
      : "";
  }

  readable(written) {
    return written.reduce((text, { word, gap, spelling }) => {
      const label = this.label(word, spelling);
      return label ? text + (text && gap) + label : text;
    }, "");
  }

  knownVersions(part) {
    return [this.level, this.versionOf(part), ...range(0, this.versions.length)];
  }

  /** What the search said of a sentence in a version. */
  verdict(sentence, version) {
    const { statuses, methods, risks, cutStarts, cutEnds, doubts } = this.versions[version];
    const [status, method] = [statuses, methods].map(([names, codes]) => names[codes[sentence]]);
    const doubt = [null, "grammar", "meaning"][doubts[sentence]];
    return {
      status,
      method,
      risk: risks[sentence] / 1e4,
      doubt,
      cut: doubt && [cutStarts[sentence], cutEnds[sentence]],
    };
  }

  update(text) {
    const groups = new Set();
    this.writeText(text, this.kept).forEach((written, place) => {
      const part = this.textParts[text][place];
      const [row] = part.rows;
      Object.assign(row, this.verdict(row.sentence, this.versionOf(part)));
      if (part.edit?.kept) Object.assign(row, { status: "edited", risk: null, doubt: null, cut: null });
      row.written = joined(written);
      row.text = this.readable(written);
      row.length = measure(row.written.trimStart(), row.unit);
      groups.add(row.group);
    });
    for (const group of groups) {
      const { rows, spent, limit } = group;
      group.length = spent + (settings.per === "sentence" ? rows[0].length : sharedLength(rows));
      group.over = isHard(rows[0].unit) && group.length > limit;
      rows[0].over = group.over && !group.isAll;
    }
  }

  isRiskiest(row, word) {
    return row.cut[0] <= this.sourceStarts[word] && this.sourceStarts[word] < row.cut[1];
  }

  /** The reductions to pick from, each once. */
  options({ part, sentence, unit }) {
    const others = range(settings.levels.length, this.versions.length);
    const versions = new Map();
    for (const version of [this.level, 0, ...others, WHOLE]) {
      const choice = this.choiceOf(part, version);
      if (!versions.has(choice) && (choice.includes("1") || version === this.level)) versions.set(choice, version);
    }
    const whole = this.choiceOf(part, WHOLE);
    if (versions.get(whole) !== this.level) versions.set(whole, WHOLE);
    return Array.from(versions.values(), (version) => {
      const written = this.write(sentence, this.load(this.spare, part, version), false);
      const { risk } = this.verdict(sentence, version);
      return { version, text: this.readable(written), length: measure(joined(written), unit), risk };
    });
  }

  /** The edit that leaves a sentence out. */
  dropped(part) {
    return {
      version: this.versionOf(part),
      kept: range(part.first, part.end)
        .map((word) => +this.isLocked(word))
        .join(""),
    };
  }

  /** A record's result in the user's own characters, and the marks that stayed in it. */
  result(record) {
    const { first, source, runs, rows } = record;
    if (!record.woven) {
      const [start, end] = [this.textStarts[first], this.textStarts[first + 1] - 1];
      const [before, after] = [this.slice(start, rows[0]?.start ?? end), this.slice(rows.at(-1)?.stop ?? end, end)];
      const text = before + rows.map((row) => row.written).join("") + after;
      if (!runs) return { text, marks: [] };
      const slice = slicer(source);
      return { text: slice(0, runs[0].start) + text + slice(runs[0].end), marks: [] };
    }
    const [slice, changes, marks, cells] = [slicer(source), [], [], []];
    const editedRuns = new Set(rows.filter((row) => row.part.edit).map((row) => row.run));
    for (const run of runs) {
      const kept = this.kept.subarray(bisect(this.ends, run.at), bisect(this.ends, run.at + run.size));
      if (!kept.includes(0)) continue;
      if (run.block && !kept.includes(1) && (settings.per === "document" || editedRuns.has(run))) {
        changes.push([...run.block, record.format === "styled" ? "" : null]);
        continue;
      }
      const text = bisect(this.textStarts, run.at) - 1;
      const own = (cells[text] ??= this.cells(text, this.kept))(run.at, run.size);
      const spans =
        settings.per === "document" && record.format !== "styled" ? withoutEmptiedLines(run, own) : run.spans;
      const woven = weave({ spans }, (start, end) => this.slice(run.at + start, run.at + end), own);
      const written = woven.pieces.map(rawOf).join("");
      changes.push([
        run.start,
        run.end,
        record.format === "markdown" ? escaped(written, slice(run.start, run.end)) : written,
      ]);
      for (const span of woven.staying) marks.push([span.start, span.end]);
    }
    return { text: rewritten(source, slice, changes), marks };
  }
}

/** Of sentences that share a limit. A document's also pays for the markers and blank lines of the paragraphs that stay. */
function sharedLength(rows) {
  const { unit } = rows[0];
  const runs = settings.per === "document" ? [...new Set(rows.filter((row) => row.written).map((row) => row.run))] : [];
  const framing = ({ framing }) => Math.max(measure(framing, unit) - (unit === "max_chars"), 0);
  const framings = sum(runs.slice(0, -1), framing) + measure(runs.at(-1)?.framing.trimEnd() ?? "", unit);
  return measure(rows.map((row) => row.written).join(""), unit) + framings;
}
