// A run of prose with its markup among the words that are left. It follows reducer/prose/weaving.py and paragraphs.py.
const [FIXED, ATOMIC, CHARACTER, OPENING, CLOSING, BREAK_TAG, BREAK] = range(1, 8);
const sizeOf = (span) => Array.from(span.shown).length;
const rawOf = (piece) => piece.raw ?? piece;

/** The pieces, each some text or a span, and the marks that no cut took along. */
function weave(run, text, cells) {
  const [pieces, staying, opened, emptied] = [[], [], new Map(), new Set()];
  for (const { place, kind, pair } of run.spans) {
    const start = opened.get(pair);
    if (pair !== null && kind === OPENING) opened.set(pair, place);
    else if (start < place && !cells.slice(start, place).some(Boolean)) emptied.add(pair);
  }
  let [at, marks, breaks] = [0, [], []];

  /** Those that stand before a space, and those after. */
  function takeMarks() {
    const left = marks.filter((span) => span.kind < BREAK);
    breaks = breaks.concat(marks.filter((span) => span.kind >= BREAK));
    marks = [];
    const opening = left.findIndex((span) => span.kind === OPENING);
    const closed = left.findLastIndex((span) => span.kind !== OPENING && span.pair !== null) + 1;
    const middle = Math.max(opening < 0 ? left.length : opening, closed);
    return [left.slice(0, middle), left.slice(middle)];
  }

  function add(own, span) {
    const [opening, started] = [own.find(Boolean), pieces.length > 0];
    if (!opening) return;
    const spaced = opening.length > 1 && opening[0] === " ";
    let gap = spaced && started && marks.every((mark) => mark.kind !== BREAK_TAG) ? " " : "";
    const [before, after] = takeMarks();
    let words = span ?? own.join("").slice(+spaced);
    if (gap && breaks.length) gap = breaks.pop();
    else if (breaks.length && !span && started) words = words.replace(" ", () => breaks.pop().raw);
    pieces.push(...before, gap, ...after, words);
  }

  for (const span of run.spans) {
    const { place, kind, shown } = span;
    add(cells.slice(at, place));
    at = place + sizeOf(span);
    const own = cells.slice(place, at);
    const isNote = kind === ATOMIC && !shown;
    const hasWord = !place || cells[place - 1] || (cells[place - 2] && text(place - 1, place) === " ");
    const stays = isNote ? hasWord : kind >= OPENING && !emptied.has(span.pair);
    if (stays) staying.push(span);
    if (own.some(Boolean)) add(own, recased(span, own.at(-1).at(-1)));
    else if (kind === FIXED) add([" x"], span);
    else if (stays) marks.push(span);
  }
  add(cells.slice(at));
  return { pieces: [...pieces, ...takeMarks().flat(), ...breaks.filter((span) => span.kind === BREAK)], staying };
}

/** Of the line breaks in one cut from a wrapped paragraph, one stays, in place of the space that it leaves. */
function withoutEmptiedLines(run, cells) {
  const [kept, gaps] = [range(0, cells.length).filter((place) => cells[place]), new Set([0])];
  return run.spans.filter(({ kind, place, raw }) => {
    if (kind !== BREAK || cells[place] || !/[\r\n]/.test(raw)) return true;
    const gap = bisect(kept, place);
    return !gaps.has(gap) && /^ ./su.test(cells[kept[gap]] ?? "") && gaps.add(gap);
  });
}

/** An entity that now opens its sentence becomes the capital's. */
function recased(span, letter) {
  const { kind, raw, shown } = span;
  if (kind !== CHARACTER || letter === shown || letter !== shown.toUpperCase()) return span;
  const capital = raw.startsWith("&#") ? `&#${letter.codePointAt(0)};` : raw[0] + raw[1].toUpperCase() + raw.slice(2);
  return { ...span, raw: capital, shown: letter };
}

/** So that no word which a cut has brought to the start of a line opens a block of Markdown. */
function escaped(written, original) {
  const lines = new Set(original.split(/\n[ \t>]*/).map((line) => line.slice(0, 4)));
  const opening = /(?<=^|\n[ \t>]*(?![ \t>]))(?:\d{1,9}(?=[.)](?:\s|$))|(?=(?:[-+*]+|#+|=+)(?:\s|$)|>))/g;
  return written.replace(opening, (number, at) => (lines.has(written.slice(at, at + 4)) ? number : `${number}\\`));
}

/** The source with some stretches replaced, in order. Null removes a block, and leaves one gap where two were. */
function rewritten(source, slice, changes) {
  let [written, reached, went, gapEnd] = ["", 0, false, +source.startsWith("\ufeff")];
  changes.forEach(([start, end, text], number) => {
    went = text === null;
    const afterGap =
      start === gapEnd || /(?:\n[ \t>]*\r?\n|\r\r)$/.test(slice(Math.max(reached - 2, start - 100, 0), start));
    written += slice(reached, start) + (text ?? "");
    const blank = went && afterGap ? /^(?:[ \t>]*(?:\r\n?|\n))*/.exec(slice(end, changes[number + 1]?.[0]))[0] : "";
    reached = end + blank.length;
    gapEnd = went && afterGap ? reached : -1;
  });
  if (!went || slice(reached).trim()) return written + slice(reached);
  return written.trimEnd() + source.slice(source.trimEnd().length);
}
