// The page as a whole: the list, the tools above it, and the keys.
const ROWS_IN_CHUNK = 25;
const ROWS_AT_ONCE = 300; // more than this are drawn in turns, so that the page still answers
const PAUSE = 100; // ms before the first turn, in which the slider may move again
const { sheets, files } = readSheets();
const rows = files.flatMap((file) => file.rows);
// One limit for the whole page is shown in its header.
if (rows.length > 1 && rows[0].group?.rows.length === rows.length) rows[0].group.isAll = true;
const edits = new Edits(sheets);
const slider = byId("slider");
const isLong = rows.length > ROWS_AT_ONCE;
const near = new Set(isLong ? [] : rows);
let nextTurn;
let listed = [];
let cursor = {}; // the row and the word that the keyboard is on

const isOn = (id) => byId(id).ariaPressed === "true";
const chunkRows = (chunk) => Array.from(chunk.children, (node) => rowOf.get(node));

function redraw(row) {
  draw(row, near.has(row) || row === cursor.row, row === cursor.row ? cursor.word : undefined);
}

/** Draw the rows that have changed, first those near the screen. */
function catchUp(most = ROWS_AT_ONCE) {
  clearTimeout(nextTurn);
  for (const row of near) if (row.isStale) redraw(row);
  const stale = rows.filter((row) => row.isStale);
  stale.slice(0, most).forEach(redraw);
  if (stale.length > most) nextTurn = setTimeout(catchUp, most ? 0 : PAUSE);
}

const nearScreen = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      for (const row of chunkRows(target)) {
        if (isIntersecting === near.has(row)) continue;
        near[isIntersecting ? "add" : "delete"](row);
        if (row !== cursor.row) redraw(row);
      }
    }
  },
  { rootMargin: "100% 0px" },
);

/** List the rows that the filter lets through, in the order that is asked for. */
function arrange() {
  const gravity = (row) => 2 * needsLook(row) + Boolean(row.over) + (row.risk ?? 0);
  nearScreen.disconnect();
  listed = [];
  const sections = files.map((file, number) => {
    const own = file.rows.filter((row) => !isOn("filter") || needsLook(row));
    if (isOn("order")) own.sort((one, other) => gravity(other) - gravity(one));
    listed = listed.concat(own);
    const section = element("section");
    if (files.length > 1) {
      const name = file.name || say("untitled");
      const save = button("download", say("download"), { value: number, ariaLabel: `${say("download")} ${name}` });
      section.append(element("div", { className: "file" }, element("h2", {}, name), save));
    }
    for (let at = 0; at < own.length; at += ROWS_IN_CHUNK) {
      const chunk = element(
        "div",
        { className: "chunk" },
        ...own.slice(at, at + ROWS_IN_CHUNK).map((row) => row.view.node),
      );
      section.append(chunk);
      if (isLong) nearScreen.observe(chunk);
    }
    return section;
  });
  byId("list").replaceChildren(...sections);
  byId("list").classList.toggle("in-order", !isOn("filter") && !isOn("order"));
  byId("empty").textContent = listed.length ? "" : say(rows.length ? "nothing" : "noProse");
  if (isLong) near.clear();
  place(listed[0]);
  cursor.isAtTop = true; // so the first row may come next
}

/** Put the keyboard's cursor on a word, or on a row's first. */
function place(row, word = row && wordsOf(row)[0]) {
  const old = cursor.row;
  cursor = { row, word: word ?? -1 };
  for (const each of new Set([old, row].filter(Boolean))) redraw(each);
}

function focusCursor() {
  cursor.row?.view.node.querySelector('[tabindex="0"]').focus({ preventScroll: true });
}

function goTo(row, word, block = "nearest") {
  if (!row) return;
  place(row, word);
  (block === "nearest" ? row.view.node.querySelector('[tabindex="0"]') : row.view.node).scrollIntoView({ block });
  focusCursor();
}

/** Show the state that the text is in. */
function show() {
  const hadFocus = byId("list").contains(document.activeElement);
  rows.forEach(showResult);
  // Words may have moved to another cue.
  if (cursor.word >= 0 && !wordsOf(cursor.row).includes(cursor.word)) place(cursor.row);
  if (cursor.row?.isStale) redraw(cursor.row);
  catchUp(0);
  if (hadFocus) focusCursor();

  const unit = rows.length && rows.every((row) => row.unit === "max_chars") ? "max_chars" : "max_words";
  const isOther = (row) => row.unit === "max_chars" && unit !== row.unit; // where each record has its own limit
  const length = sum(rows, (row) => (isOther(row) ? countWords(row.written) : row.length));
  const size = sum(rows, (row) => (isOther(row) ? countWords(row.sheet.slice(row.start, row.stop)) : row.size));
  const [level, group] = [settings.levels[edits.level], rows[0]?.group];
  const total =
    group?.isAll && isHard(rows[0].unit) ? `${figure(group.length)}/${figure(group.limit)}` : say("of", length, size);
  const isOver = Boolean(group?.isAll && group.over);
  byId("total").classList.toggle("over", isOver);
  const remark = isOver ? say("tooLong", say(unit, group.length - group.limit)) : size && percent(length / size);
  byId("total").textContent = [say(unit, total), remark].filter(Boolean).join(" · ");

  // A limit that is no ratio puts the thumb at the share that it keeps.
  const position = level === "own" ? Math.round((100 * length) / (size || 1)) : Number(level);
  Object.assign(slider, { min: Math.min(30, position), step: level === "own" ? 1 : 5 }).value = slider.dataset.at =
    position;
  byId("level").value = slider.ariaValueText = `${level === "own" ? "≈" : ""}${position}%`;
  byId("own").ariaPressed = String(level === "own");

  const held = edits.parts.filter((part) => part.edit).length;
  byId("held").textContent = held ? say("editCount", held) : "";
  byId("discard").hidden = !held;
  byId("alert").textContent = edits.isSaved || !held ? "" : say("unsaved");
  byId("count").textContent = figure(rows.filter(needsLook).length);
  byId("next").disabled = !rows.some(needsLook);
  byId("undo").disabled = !edits.done.length;
  byId("redo").disabled = !edits.undone.length;
  byId("copy").classList.remove("done");
}

function translate() {
  document.documentElement.lang = language;
  for (const row of rows) row.isStale = true;
  document.title = byId("name").textContent =
    files.length > 1 ? say("files", files.length) : files[0]?.name || say("untitled");
  const { unit, length } = settings;
  byId("own").textContent =
    typeof length !== "number" ? say("own") : unit === "ratio" ? `${figure(100 * length)}%` : `≤ ${say(unit, length)}`;
  Object.assign(byId("language"), { lang: language === "vi" ? "en" : "vi", textContent: say("otherLanguage") });
}

function announce(text) {
  byId("status").textContent = text;
}

/** The other cues of its part stay accepted. */
function edit(row, change, accepts = false) {
  const others = row.part.edit?.accepted?.filter((index) => index !== row.index) ?? [];
  const accepted = accepts ? [...others, row.index] : others;
  Object.assign(row, { isOpen: false, isStale: true });
  edits.make([[row.part, accepted.length ? { version: edits.level, ...change, accepted } : change]]);
  show();
  focusCursor();
  announce(`${row.text || say("dropped")} ${row.view.side.firstChild.firstChild.textContent}`);
}

function retrace(parts) {
  show();
  const changed = parts[0]?.rows ?? [];
  if (!changed.includes(cursor.row)) goTo(changed.find((row) => listed.includes(row)));
}

function setLevel(level) {
  edits.setLevel(level);
  edits.save();
  if (isOn("filter") || isOn("order")) arrange();
  show();
}

function nextToCheck(step) {
  const from = listed.indexOf(cursor.row) - (step > 0 && cursor.isAtTop ? 1 : 0);
  const row = range(1, listed.length + 1)
    .map((count) => listed.at((from + step * count) % listed.length))
    .find(needsLook);
  if (!row) return announce(say("nothing"));
  goTo(row, riskiestOf(row)[0], "center");
  announce(row.view.note.firstChild.textContent);
}

function download(file) {
  const href = URL.createObjectURL(new Blob([fileText(file)], { type: "application/octet-stream" }));
  element("a", { href, download: file.download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function switchList(node) {
  node.ariaPressed = String(!isOn(node.id));
  arrange();
  scrollTo(0, 0);
}

const ACTIONS = {
  own: () => setLevel(0),
  filter: switchList,
  order: switchList,
  next: () => nextToCheck(1),
  previous: () => nextToCheck(-1),
  undo: () => retrace(edits.undo()),
  redo: () => retrace(edits.redo()),
  discard: () => show(edits.make(edits.parts.map((part) => [part, null]))),
  download: ({ value }) => (value ? [files[value]] : files).forEach(download),
  async copy(node) {
    try {
      await navigator.clipboard.writeText(files.map(plainText).join("\n"));
      node.classList.add("done");
      announce(say("copied"));
    } catch {
      byId("alert").textContent = say("noCopy");
    }
  },
  language() {
    language = language === "vi" ? "en" : "vi";
    edits.save();
    translate();
    if (files.length > 1 || !listed.length) arrange();
    show();
  },
  keys(node) {
    byId("keys").hidden = !byId("keys").hidden;
    node.ariaExpanded = String(!byId("keys").hidden);
  },
  toggle: (_, row) => cursor.word >= 0 && edit(row, row.sheet.clicked(row.part, [cursor.word])),
  restore: (_, row) => riskiestOf(row).length && edit(row, row.sheet.clicked(row.part, riskiestOf(row))),
  accept: (_, row) => edit(row, row.part.edit, true),
  pick: ({ value }, row) => edit(row, row.sheet.picked(Number(value))),
  putBack: (_, row) => edit(row, row.sheet.picked(WHOLE)),
  drop: (_, row) => edit(row, row.sheet.dropped(row.part)),
  options(_, row) {
    row.isOpen = !row.isOpen;
    redraw(row);
    if (row.isOpen) row.view.options.firstChild.focus();
    else focusCursor();
  },
};

document.addEventListener("click", ({ target }) => {
  const [node, row] = [target.closest("[data-action], .word"), rowOf.get(target.closest(".row"))];
  if (!node) return;
  if (row) place(row, node.dataset.word ? Number(node.dataset.word) : row === cursor.row ? cursor.word : undefined);
  ACTIONS[node.dataset.action ?? "toggle"](node, row);
});

/** The keys that work while a word has the focus. */
function moveKeys({ row, word }) {
  const [words, at] = [wordsOf(row), listed.indexOf(row)];
  const sideways = (step) => () => goTo(row, words[words.indexOf(word) + step] ?? word);
  const toggleWord = () => ACTIONS.toggle(null, row);
  return {
    ArrowLeft: sideways(-1),
    ArrowRight: sideways(1),
    ArrowUp: () => goTo(listed[at - 1]),
    ArrowDown: () => goTo(listed[at + 1]),
    Home: () => goTo(row, words[0]),
    End: () => goTo(row, words.at(-1)),
    " ": toggleWord,
    Enter: toggleWord,
  };
}

document.addEventListener("keydown", (event) => {
  const { target, key, shiftKey, altKey } = event;
  const [letter, row, isCommand] = [
    key.toLowerCase(),
    rowOf.get(target.closest(".row")),
    event.ctrlKey || event.metaKey,
  ];
  const names = isCommand
    ? { z: shiftKey ? "redo" : "undo", y: "redo" }
    : {
        n: shiftKey ? "previous" : "next",
        ...(row && { a: "options", k: "accept", r: "restore", escape: row.isOpen && "options" }),
      };
  let act = names[letter] && (() => ACTIONS[names[letter]](target, row));
  if (!isCommand && target.matches(".word")) act ||= moveKeys({ row, word: Number(target.dataset.word) })[key];
  if (!isCommand && target.matches(".options > *") && ["ArrowUp", "ArrowDown"].includes(key)) {
    act = () => target[key === "ArrowUp" ? "previousSibling" : "nextSibling"]?.focus();
  }
  if (!act || altKey) return;
  event.preventDefault();
  act();
});

slider.addEventListener("input", () => {
  const round = slider.valueAsNumber < Number(slider.dataset.at) ? Math.floor : Math.ceil;
  setLevel(settings.levels.indexOf(String(Math.max(5 * round(slider.valueAsNumber / 5), 30))));
});
// Another tab may have the same page open.
addEventListener("storage", ({ key }) => {
  if (key !== edits.key) return;
  edits.load();
  translate();
  show();
});
addEventListener("beforeprint", () => catchUp(Infinity));
// What has the focus is never under the header, or on a small screen under its tools, which alone stay there.
const bars = [document.querySelector("header"), byId("tools")];
const barSizes = new ResizeObserver(() => {
  document.documentElement.style.scrollPaddingTop = `${Math.max(...bars.map((bar) => bar.offsetHeight)) + 8}px`;
});
bars.forEach((bar) => barSizes.observe(bar));

rows.forEach(createRow);
byId("own").hidden = settings.levels[0] !== "own";
document.body.classList.toggle(
  "has-cues",
  sheets.some((sheet) => sheet.cues),
);
translate();
arrange();
show();
catchUp();
