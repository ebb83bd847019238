"use strict";
const [slider, level, own, count, copy] = ["slider", "level", "own", "count", "copy"].map((id) => document.getElementById(id));
const syllables = (text) => text.match(/\S+/g)?.length ?? 0;
const records = Array.from(document.querySelectorAll("section"), ({ children: [source, result] }) => {
  const versions = new Map();
  for (const [text, status, levels] of result ? JSON.parse(result.dataset.results) : []) {
    const version = { text, status, size: syllables(text) };
    for (const name of levels) versions.set(name, version);
  }
  return { result, versions, size: source ? syllables(source.textContent) : 0 };
});
const sum = (size) => records.reduce((total, record) => total + size(record), 0).toLocaleString("en");

function show(name) {
  document.body.dataset.level = name;
  level.value = name === "own" ? "" : `${name}%`;
  for (const record of records) {
    const version = record.versions.get(name);
    if (version !== record.shown) {
      record.shown = version;
      record.result.textContent = version.text;
      record.result.dataset.status = version.status;
    }
  }
  count.textContent = `${sum((record) => record.shown?.size ?? 0)} of ${sum((record) => record.size)} words`;
  copy.textContent = "Copy result";
}

slider.addEventListener("input", () => show(slider.value));
own.addEventListener("click", () => show("own"));
copy.addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(records.map((record) => record.shown?.text ?? "").join("\n"));
    copy.textContent = "Copied";
  } catch {
    copy.textContent = "The browser does not allow copying";
  }
});
show(document.body.dataset.level);
