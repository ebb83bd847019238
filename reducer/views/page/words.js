// Words, and the text that any choice of them makes. It follows native/text/rebuilding.py, and is tested against it.
const [SYMBOL, , COMMA, COLON, DASH, STOP, ELLIPSIS, OPEN, OPEN_QUOTE, CLOSE, CLOSE_QUOTE] = range(5, 16);
const UNSEEN = /[\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]/g;

function range(first, end) {
  return Array.from({ length: end - first }, (_, at) => first + at);
}
const sum = (items, size) => items.reduce((total, item) => total + size(item), 0);
const countWords = (text) => text.match(/\S+/g)?.length ?? 0;
const countChars = (text) =>
  text
    .replace(UNSEEN, "")
    .normalize()
    .replace(/[\ud800-\udbff][\udc00-\udfff]/g, "x").length;
const hangsLeft = (shape) => (shape >= COMMA && shape <= ELLIPSIS && shape !== DASH) || shape >= CLOSE;
const isQuote = (shape) => shape === OPEN_QUOTE || shape === CLOSE_QUOTE;

/** The number of sorted `values` that are at most `value`. */
function bisect(values, value) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

function fromSteps(steps) {
  const edges = [new Int32Array(steps.length / 2), new Int32Array(steps.length / 2)];
  let at = 0;
  steps.forEach((step, place) => (edges[place & 1][place >> 1] = at += step));
  return edges;
}

/** Cuts a text at Python's offsets, which count code points. */
function slicer(text) {
  if (!/[\ud800-\udbff]/.test(text)) return (start, end) => text.slice(start, end);
  const chars = Array.from(text);
  return (start, end) => chars.slice(start, end).join("");
}

class Words {
  constructor(data) {
    Object.assign(this, data);
    this.slice = slicer(data.text);
    [this.starts, this.ends] = fromSteps(data.spans);
    this.spellings = Array.from(this.starts, (start, word) => this.slice(start, this.ends[word]));
    this.kept = new Uint8Array(this.starts.length);
  }

  /** The first word of a text, and the end. */
  wordsOf(text) {
    return [text, text + 1].map((each) => this.bounds[this.textSentences[each]]);
  }

  gapBefore(word) {
    return this.slice(this.ends[word - 1], this.starts[word]);
  }

  /** Each kept word of a sentence, with what parts it from the one before. `started`: its text has an earlier word. */
  write(sentence, kept, started) {
    const { starts, ends, shapes } = this;
    const [first, end, written] = [this.bounds[sentence], this.bounds[sentence + 1], []];
    let [previous, parted, opening] = [-1, false, true];
    for (let word = first; word < end; word++) {
      const spaced = word > first && ends[word - 1] < starts[word];
      if (!kept[word]) {
        parted ||= spaced || !isQuote(shapes[word]);
        continue;
      }
      let [gap, spelling] = ["", this.spellings[word]];
      if (previous < 0) gap = started ? this.gapBefore(first) || (kept[first - 1] ? "" : " ") : "";
      else if (previous === word - 1) gap = this.gapBefore(word);
      else {
        const snug = [OPEN, OPEN_QUOTE].includes(shapes[previous]) && ends[previous] === starts[previous + 1];
        if (!snug && (spaced || (parted && !hangsLeft(shapes[word])))) gap = " ";
      }
      if (opening && shapes[word] < SYMBOL) {
        opening = false;
        if (this.capitals[word]) spelling = String.fromCharCode(this.capitals[word]) + spelling.slice(1);
      }
      written.push({ word, gap, spelling });
      previous = word;
      parted = false;
    }
    return written;
  }

  /** The same for each sentence of a text. */
  writeText(text, kept) {
    let [started, lineBreak] = [false, ""];
    return range(this.textSentences[text], this.textSentences[text + 1]).map((sentence) => {
      const written = this.write(sentence, kept, started);
      // Where a person leaves out the sentence that opens a line, the next one opens it.
      const gap = started ? this.gapBefore(this.bounds[sentence]) : "";
      if (/[\r\n]/.test(gap)) lineBreak = gap;
      if (written.length) [written[0].gap, started, lineBreak] = [lineBreak || written[0].gap, true, ""];
      return written;
    });
  }

  /** What became of each character of a text, at its offset: nothing, or itself, perhaps after a cut's space. */
  cells(text, kept) {
    const cells = new Map();
    let previous = -2;
    for (const { word, gap, spelling } of this.writeText(text, kept).flat()) {
      const follows = previous === word - 1;
      let at = follows ? this.ends[previous] : this.starts[word];
      for (const char of follows ? gap + spelling : spelling) cells.set(at++, char);
      if (gap && !follows) cells.set(this.starts[word], " " + cells.get(this.starts[word]));
      previous = word;
    }
    return (at, size) => range(at, at + size).map((place) => cells.get(place) ?? "");
  }
}

const joined = (written) => written.reduce((text, { gap, spelling }) => text + gap + spelling, "");
