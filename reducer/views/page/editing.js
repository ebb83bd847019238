// What a click does to the words that are kept: the punctuation around them follows.
const isPause = (shape) => shape >= COMMA && shape <= DASH;

/** Each opening mark and its closing one, from `first` to `end`. A missing one lies just outside. */
function pairsOf(words, first, end, opening, closing) {
  const [opened, pairs] = [[], []];
  for (let word = first; word < end; word++) {
    if (words.shapes[word] === opening) opened.push(word);
    else if (words.shapes[word] === closing) pairs.push([opened.pop() ?? first - 1, word]);
  }
  return [...pairs, ...opened.map((word) => [word, end])];
}

/** Cut a word of a sentence, or put it back. A bracket or quotation mark stands for all that it holds. */
function toggle(words, kept, sentence, word) {
  const { shapes } = words;
  const [first, end] = [words.bounds[sentence], words.bounds[sentence + 1]];
  const spoken = (from, to) => range(from, to).some((each) => kept[each] && shapes[each] < COMMA);
  const pairs = [OPEN, OPEN_QUOTE].flatMap((opening) => pairsOf(words, first, end, opening, opening + 2));
  const [from, last] = pairs.find((pair) => pair.includes(word)) ?? words.welded(word);
  const [low, high, restores] = [Math.max(from, first), Math.min(last + 1, end), !kept[word]];
  const wasDropped = !spoken(first, end);
  kept.fill(+restores, low, high);
  for (let each = low; each < high; each++) kept[each] ||= +words.isLocked(each);

  if (restores && spoken(low, high)) {
    const marks = (at, step) => (at >= first && at < end && shapes[at] >= COMMA ? marks(at + step, step) : at);
    const before = marks(low - 1, -1);
    kept.fill(1, before < first || kept[before] ? before + 1 : low, marks(high, 1));
    if (wasDropped || shapes[end - 1] !== COMMA) kept.fill(1, marks(end - 1, -1) + 1, end);
  }
  for (const [opening, closing] of pairs) {
    const [start, stop] = [Math.max(opening, first), Math.min(closing + 1, end)];
    for (const mark of [opening, closing].filter((each) => each >= first && each < end)) {
      const isHit = start < high && low < stop;
      if (!spoken(start, stop) && kept.subarray(start, stop).includes(0)) kept.fill(0, start, stop);
      else if (isHit && (words.keepsQuotes || !isQuote(shapes[mark]))) kept[mark] = 1;
    }
  }
  if (spoken(first, end)) dropStrayMarks(words, kept, first, end);
  else if (!restores) kept.fill(0, first, end);
}

/** A comma, colon or dash that a cut has left with nothing on one side, and a stop that follows another. */
function dropStrayMarks(words, kept, first, end) {
  const { shapes } = words;
  const left = [];
  for (const word of [...range(first, end).filter((each) => kept[each]), end]) {
    const closes = word === end || (hangsLeft(shapes[word]) && !isPause(shapes[word]));
    const outranks = word < end && isPause(shapes[word]) && shapes[word] !== COMMA;
    while (left.length && left.at(-1) < word - 1) {
      const shape = shapes[left.at(-1)];
      if (!((closes && isPause(shape)) || (outranks && shape === COMMA))) break;
      kept[left.pop()] = 0;
    }
    const previous = left.at(-1) ?? first - 1;
    if (word === end) break;
    const opens = previous < first || isPause(shapes[previous]) || [OPEN, OPEN_QUOTE].includes(shapes[previous]);
    const stopped = previous >= first && /[.!?…]$/.test(words.spellings[previous]);
    const isStray = isPause(shapes[word]) ? opens : word === end - 1 && shapes[word] === STOP && stopped;
    if (previous < word - 1 && isStray) kept[word] = 0;
    else left.push(word);
  }
}

/** A quotation keeps its marks only while it is whole. `touches` says how some words were changed, if they were. */
function requote(words, kept, text, touches) {
  const [{ shapes, starts, ends }, [first, end]] = [words, words.wordsOf(text)];
  for (const [opening, closing] of pairsOf(words, first, end, OPEN_QUOTE, CLOSE_QUOTE)) {
    const edits = touches(opening, closing + 1);
    if (!edits.length) continue;
    const marks = [opening, closing].filter((mark) => mark >= first && mark < end);
    const whole = range(opening + 1, closing).every((word) => kept[word] || isQuote(shapes[word]));
    const stay = whole && (edits.some((edit) => edit.kept) || marks.every((mark) => kept[mark]));
    for (const mark of marks) {
      // A mark that was typed in place of a space is all that parts its two words.
      const parts = ends[mark - 1] === starts[mark] && ends[mark] === starts[mark + 1];
      kept[mark] = stay || (parts && [mark - 1, mark + 1].every((word) => kept[word] && shapes[word] < SYMBOL));
    }
  }
}
