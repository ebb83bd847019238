// A row on the page. Each has its result; only those near the screen are dressed with words to click and notes.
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
  undress(row);
}

function showResult(row) {
  if (row.view.text !== row.text) row.view.result.textContent = row.view.text = row.text;
}

function undress(row) {
  const { source, side, note, options } = row.view;
  source.textContent = row.sheet.slice(row.start, row.stop);
  for (const each of [side, note, options]) each.textContent = "";
}

/** A row's words, each with its text and the gap before it. A word may run over into the next cue. */
function wordsOf({ sheet, start, stop }) {
  const { starts, ends } = sheet;
  const words = range(bisect(ends, start), bisect(starts, stop - 1)).map((word, place) => {
    const isWhole = start <= starts[word] && ends[word] <= stop;
    const text = isWhole ? sheet.label(word) : sheet.slice(Math.max(start, starts[word]), Math.min(stop, ends[word]));
    return { word, text, gap: place ? sheet.gapBefore(word) : "" };
  });
  return words.filter(({ text }) => text);
}

/** `cursor` is the word that the keyboard is on, if it is in this row. */
function dress(row, cursor) {
  const { sheet, part, cue, view } = row;
  const [words, tabIndex] = [wordsOf(row), cursor === undefined ? -1 : 0];
  const isRiskiest = (word) => isDoubted(row) && Boolean(row.cut) && !sheet.kept[word] && sheet.isRiskiest(row, word);
  let cut = null;
  view.source.textContent = "";
  for (const { word, text, gap } of words) {
    const node = element("span", { tabIndex: word === cursor ? 0 : -1, className: "word" }, text);
    node.dataset.word = word;
    if (word === cursor) Object.assign(node, { role: "button", ariaPressed: String(!sheet.kept[word]) });
    if (sheet.isLocked(word)) node.ariaDisabled = "true";
    if (sheet.topics[word]) node.title = say("topic", ((sheet.topics[word] - 1) / 1000).toFixed(3));
    const className = isRiskiest(word) ? "riskiest" : "";
    if (sheet.kept[word]) cut = null;
    if (sheet.kept[word] || cut?.className === className) (cut ?? view.source).append(gap, node);
    else view.source.append(gap, (cut = element("del", { className }, node)));
  }

  const times = cue ? [element("time", {}, cue.clock), element("time", {}, row.clock)] : [];
  view.place.replaceChildren(element("b", {}, cue?.label ?? row.number), ...times);
  view.node.classList.toggle("flagged", needsLook(row));
  view.node.classList.toggle("held", Boolean(part.edit));
  view.node.classList.toggle("current", cursor !== undefined);
  view.node.classList.toggle("dropped", isDropped(row));

  const riskiest = words
    .filter(({ word }) => isRiskiest(word))
    .map(({ gap, text }) => gap + text)
    .join("");
  view.note.replaceChildren(notesOf(row, riskiest).join(" "));
  if (isDoubted(row)) view.note.append(button("accept", say("accept"), { tabIndex }));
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
