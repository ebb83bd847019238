// A row on the page. Only those near the screen have an element for each word, to click.
const byId = (id) => document.getElementById(id);
const rowOf = new WeakMap();
const isDropped = (row) => !row.text && !row.cue;
const lengthText = (value, unit) => say(unit === "max_chars" ? "shortChars" : "max_words", value);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function button(action, text, properties) {
  const made = element("button", { type: "button", ...properties }, text);
  made.dataset.action = action;
  return made;
}

function createRow(row) {
  const node = byId("row").content.firstElementChild.cloneNode(true);
  const [place, source, result, side, note, options] = node.children;
  node.classList.toggle("opens", row.opens);
  node.classList.toggle("cue", Boolean(row.cue));
  if (row.run?.heading) Object.assign(result, { role: "heading", ariaLevel: 3 });
  rowOf.set(node, Object.assign(row, { view: { node, place, source, result, side, note, options } }));
}

function showResult(row) {
  if (row.view.text !== row.text) row.view.result.textContent = row.view.text = row.text;
}

/** The words of one of a row's lines, each with its text and the gap before it. A word may run over into the next. */
function wordsIn(sheet, { at: start, size }) {
  const [{ starts, ends }, stop] = [sheet, start + size];
  const words = range(bisect(ends, start), bisect(starts, stop - 1)).map((word, place) => {
    const isWhole = start <= starts[word] && ends[word] <= stop;
    const text = isWhole ? sheet.label(word) : sheet.slice(Math.max(start, starts[word]), Math.min(stop, ends[word]));
    return { word, text, gap: place ? sheet.gapBefore(word) : "" };
  });
  return words.filter(({ text }) => text);
}

const wordsOf = ({ sheet, lines }) => [
  ...new Set(lines.flatMap((line) => wordsIn(sheet, line).map(({ word }) => word))),
];
const isRiskiest = (row, word) =>
  isDoubted(row) && Boolean(row.cut) && !row.sheet.kept[word] && row.sheet.isRiskiest(row, word);
const riskiestOf = (row) => wordsOf(row).filter((word) => isRiskiest(row, word));

function wordNode(sheet, word, text, isCursor) {
  const node = element("span", { tabIndex: isCursor ? 0 : -1, className: "word" }, text);
  node.dataset.word = word;
  if (isCursor) Object.assign(node, { role: "button", ariaPressed: String(!sheet.kept[word]) });
  if (sheet.isLocked(word)) Object.assign(node, { ariaDisabled: "true", className: "word locked" });
  if (sheet.topics[word]) node.title = say("topic", ((sheet.topics[word] - 1) / 1000).toFixed(3));
  return node;
}

/** The original, with its cuts as deletions. A cue's line has its speaker and other marks around its words. */
function drawSource(row, isNear, cursor) {
  const [{ sheet }, { source }] = [row, row.view];
  source.textContent = "";
  row.lines.forEach((line, number) => {
    let cut = null;
    source.append(number ? "\n" : "", line.lead?.shown ?? "");
    for (const { word, text, gap } of wordsIn(sheet, line)) {
      const node = isNear ? wordNode(sheet, word, text, word === cursor) : text;
      const className = isRiskiest(row, word) ? "riskiest" : "";
      if (sheet.kept[word]) cut = null;
      if (sheet.kept[word] || cut?.className === className) (cut ?? source).append(gap, node);
      else source.append(gap, (cut = element("del", { className }, node)));
    }
    source.append(line.trail?.shown ?? "");
  });
  source.normalize();
}

/** `cursor` is the word that the keyboard is on, if it is in this row. */
function draw(row, isNear, cursor) {
  const [{ part, cue, view }, tabIndex] = [row, cursor === undefined ? -1 : 0];
  row.isStale = false;
  drawSource(row, isNear, cursor);
  const times = cue ? [element("time", {}, cue.clock), element("time", {}, row.clock)] : [];
  view.place.replaceChildren(element("b", {}, row.number), ...times);
  view.node.classList.toggle("flagged", needsLook(row));
  view.node.classList.toggle("held", Boolean(part.edit));
  view.node.classList.toggle("dropped", isDropped(row));

  const riskiest = Array.from(view.source.querySelectorAll(".riskiest"), (cut) => cut.textContent).join(" ");
  view.note.replaceChildren(notesOf(row, riskiest).join(" "));
  if (riskiest) view.note.append(button("restore", say("restore"), { tabIndex }));
  if (needsLook(row)) view.note.append(button("accept", say("accept"), { tabIndex }));
  if (isDropped(row)) view.note.append(button("putBack", say("putBack"), { tabIndex }));
  const more = {
    tabIndex,
    className: "more",
    title: say("options"),
    ariaLabel: say("options"),
    ariaExpanded: String(Boolean(row.isOpen)),
  };
  view.side.replaceChildren(element("div", {}, ...measuresOf(row)), button("options", "⋯", more));
  view.options.replaceChildren(...(row.isOpen ? optionsOf(row) : []));
}

function notesOf(row, riskiest) {
  const { group, sheet, status, unit } = row;
  const excess = isHard(unit) && row.over ? (group ? group.length - group.limit : row.length - settings.length) : 0;
  return [
    excess > 0 && say(group?.rows.length > 1 ? "allTooLong" : "tooLong", say(unit, excess)),
    row.tooFast && say("tooFast"),
    row.tooWide && say("tooWide", sheet.screen.lines, sheet.screen.width),
    row.over && !(excess > 0 || row.tooFast || row.tooWide) && say("badLines"),
    isDoubted(row) && say(status === "fragment" ? status : (row.doubt ?? "either")),
    riskiest && say("riskiest", riskiest.replace(/^[\s,;:]+|[,;:]$/g, "")),
    row.extension > 0 && say("extended", row.extension),
    row.shifts?.some(Boolean) && say("moved"),
    isDropped(row) ? say("dropped") : ["foreign", "edited"].includes(status) && say(status),
  ].filter(Boolean);
}

/** Its length against the limit, or against what it had, and its speed and risk. */
function measuresOf(row) {
  const { group, cue, unit } = row;
  const against = (length, limit, isOver) =>
    element(
      "span",
      { className: isOver ? "length over" : "length" },
      lengthText(`${figure(length)}/${figure(limit)}`, unit),
    );
  const isShared = group?.rows.length > 1;
  const measures = [];
  if (cue) {
    const speed = figure(row.speed ?? "–") + (unit === "max_cps" ? `/${figure(settings.length)}` : "");
    measures.push(element("span", { className: row.tooFast ? "speed over" : "speed" }, say("max_cps", speed)));
  }
  if (isHard(unit) && !isShared) {
    const [length, limit] = group ? [group.length, group.limit] : [row.length, settings.length];
    measures.push(against(length, limit, length > limit));
  } else if (unit !== "max_cps")
    measures.push(element("span", { className: "length" }, lengthText(say("of", row.length, row.size), unit)));
  if (isHard(unit) && isShared && !group.isAll) {
    measures.push(
      element(
        "span",
        { className: group.over ? "over" : "" },
        say(settings.per, `${figure(group.length)}/${figure(group.limit)}`),
      ),
    );
  }
  if (row.risk) measures.push(element("span", { className: "risk" }, say("risk", percent(row.risk))));
  if (row.part.edit) measures.push(element("span", { className: "yours" }, say("yours")));
  return measures;
}

function optionsOf(row) {
  const { sheet, part } = row;
  const options = sheet.options(row).map(({ version, text, length, risk }) => {
    const name = version === sheet.level ? "suggested" : version === WHOLE ? "original" : "alternative";
    const about = [say(name), lengthText(length, row.unit), risk && say("risk", percent(risk))]
      .filter(Boolean)
      .join(" · ");
    const made = button("pick", element("span", { lang: "vi" }, text || say("dropped")), {
      value: version,
      ariaPressed: String(text === row.text),
    });
    made.append(element("small", {}, about));
    return made;
  });
  return sheet.dropped && sheet.kept.subarray(part.first, part.end).includes(1)
    ? [...options, button("drop", say("drop"))]
    : options;
}
