// The input's files, and each one written again with the results in the holes that files.py left.
const STATUSES = ["ok", "edited", "doubtful", "fragment", "over", "foreign"];

function readSheets() {
  const [sheets, files] = [[], []];
  for (const element of document.querySelectorAll("script.sheet")) {
    const [data, blocks] = JSON.parse(element.textContent);
    const sheet = data.cues ? new CueSheet(data) : new ProseSheet(data);
    sheets.push(Object.assign(sheet, { digest: element.dataset.digest }));
    let done = 0;
    for (const block of blocks) {
      if (data.cues || files.at(-1)?.file !== block.file) files.push({ ...block, blocks: [] });
      const records = sheet.records?.slice(done, (done += block.count));
      files.at(-1).blocks.push({ ...block, sheet, records });
    }
  }
  for (const file of files) {
    const records = file.blocks.flatMap((block) => block.records ?? block.sheet);
    file.rows = records.flatMap((record) => record.rows);
    // A sentence is found by its record's number, as in 12 or 12.3.
    records.forEach(({ rows }, record) => {
      const number = (at) => (records.length < 2 ? at : rows.length < 2 ? record + 1 : `${record + 1}.${at}`);
      rows.forEach((row, at) => (row.number = row.cue?.label ?? number(at + 1)));
    });
  }
  return { sheets, files };
}

/** As the command would write it. */
function fileText(file) {
  const text = file.blocks.map((block) => (block.records ? filled(block) : block.sheet.written())).join("");
  return file.format === "json" ? `[\n${text.replaceAll("\n", ",\n").replace(/,\n$/, "")}\n]\n` : text;
}

/** The results alone, a line for each record or cue. */
function plainText(file) {
  if (file.blocks[0].holes[0]?.[1] === "paragraphs") return fileText(file).trimEnd();
  const lines = ({ sheet, records }) =>
    records?.map((record) => sheet.result(record).text) ?? sheet.rows.map((row) => row.text.replaceAll("\n", " "));
  return file.blocks.flatMap(lines).join("\n");
}

function filled(block) {
  const results = block.records.map((record) => ({ ...record, ...block.sheet.result(record) }));
  const pieces = block.holes.map(
    ([before, field, number, quoting]) => before + FIELDS[field](results[number], block, quoting),
  );
  return pieces.join("") + block.tail;
}

const FIELDS = {
  text: ({ text }) => text,
  paragraphs: ({ text }) =>
    text
      .split("\n")
      .filter((line) => line.trim())
      .map((line) => `${line.replaceAll("\u2028", "\n")}\n`)
      .join(""),
  string: ({ text }) => JSON.stringify(text),
  sentences: ({ rows, marks }) => rows.map((row) => sentenceJson(row, marks)).join(", "),
  status: ({ rows }) => STATUSES[rows.reduce((worst, row) => Math.max(worst, STATUSES.indexOf(row.status)), 0)],
  risk: ({ rows }, { half }) => riskOf(rows)?.toFixed(4).replace(".", half[1]) ?? "",
  cell({ text, sheet, first, source }, { delimiter }, quoting) {
    const own = source ?? sheet.slice(sheet.textStarts[first], sheet.textStarts[first] + 1);
    return asCell(text, own, delimiter, quoting);
  },
  // Those of a workbook or a Parquet file.
  typedrisk: ({ rows }) => String(riskOf(rows) ?? "").replace(/^\d$/, "$&.0"),
  typedcell: ({ text }) => asCell(text, "", ",", true),
};

/** That any of the sentences is broken or false. After an edit, nobody knows. */
function riskOf(rows) {
  if (rows.some((row) => row.risk === null)) return null;
  const steps = 1e4 * (1 - rows.reduce((sound, row) => sound * (1 - row.risk), 1));
  return (steps % 2 === 0.5 ? steps - 0.5 : Math.round(steps)) / 1e4; // Python takes a half to the even side
}

/** Never a formula. A dash or plus is left bare if the user's own cell, `beside` it, opens with the same. */
function asCell(text, beside, delimiter, quoting) {
  const sign = text.trimStart().slice(0, 1);
  const cell = /[=@]/.test(sign) || (/[-+]/.test(sign) && !beside.startsWith(sign)) ? `'${text}` : text;
  const needsQuotes = (quoting && cell.includes('"')) || cell.includes(delimiter) || /[\r\n]/.test(cell);
  return needsQuotes ? `"${cell.replaceAll('"', '""')}"` : cell;
}

function sentenceJson({ sheet, part, status, method, risk, cut, doubt }, marks) {
  const { kept, sourceStarts, sourceEnds, topics } = sheet;
  const [start, end, words] = [sourceStarts[part.first], sourceEnds[part.end - 1], range(part.first, part.end)];
  let spans = [];
  for (const word of words.filter((each) => kept[each])) {
    if (word === part.first || !kept[word - 1]) spans.push([sourceStarts[word]]);
    spans.at(-1)[1] = sourceEnds[word];
  }
  if (marks.length) spans = merged([...spans, ...marks.filter(([at]) => start <= at && at < end)]);
  const fields = {
    start,
    end,
    kept: spans,
    topic_words: words.filter((word) => topics[word]).length,
    topic_words_kept: words.filter((word) => topics[word] && kept[word]).length,
    status,
    method,
    risk,
    riskiest_cut: cut,
    doubt,
  };
  // Spaced as Python spaces it, whose risk is always a float.
  return JSON.stringify(fields)
    .replace(/[,:]/g, "$& ")
    .replace(/("risk": \d),/, "$1.0,");
}

function merged(spans) {
  const result = [];
  for (const [start, end] of spans.sort((one, other) => one[0] - other[0])) {
    if (start <= result.at(-1)?.[1]) result.at(-1)[1] = Math.max(result.at(-1)[1], end);
    else result.push([start, end]);
  }
  return result;
}
