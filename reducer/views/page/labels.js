// Everything that the page says, in English and Vietnamese.
const LABELS = {
  untitled: ["Cuts", "Bản rút gọn"],
  files: ["{} files", "{} tệp"],
  otherLanguage: ["Tiếng Việt", "English"],
  keep: ["Keep", "Giữ"],
  own: ["As asked", "Theo yêu cầu"],
  max_words: ["{} words", "{} từ"],
  max_chars: ["{} characters", "{} ký tự"],
  max_cps: ["{} cps", "{} ký tự/giây"],
  shortChars: ["{} chars", "{} ký tự"],
  of: ["{} of {}", "{} trên {}"],
  line: ["line {}", "dòng {}"],
  document: ["all {}", "cả bài {}"],
  editCount: ["{} held by your edits", "{} chỗ bạn đã chốt"],
  doubtful: ["To check", "Cần xem"],
  worstFirst: ["Worst first", "Rủi ro trước"],
  next: ["Next", "Tiếp"],
  undo: ["Undo", "Hoàn tác"],
  redo: ["Redo", "Làm lại"],
  discard: ["Discard all edits", "Bỏ mọi chỉnh sửa"],
  copy: ["Copy", "Sao chép"],
  copied: ["Copied", "Đã sao chép"],
  noCopy: ["The browser does not allow copying", "Trình duyệt không cho sao chép"],
  download: ["Download", "Tải về"],
  unsaved: [
    "This browser does not keep your edits. Download them before you leave.",
    "Trình duyệt này không lưu chỉnh sửa. Hãy tải về trước khi rời trang.",
  ],
  nothing: ["Nothing is left to check.", "Không còn gì cần xem."],
  noProse: ["There is no text to shorten.", "Không có văn bản để rút gọn."],
  source: ["Original: click a word to cut it or put it back", "Bản gốc: bấm một từ để cắt hoặc giữ lại"],
  result: ["Result", "Kết quả"],
  length: ["Length", "Độ dài"],

  key: ["Key to the marks", "Chú giải"],
  keys: ["Keys", "Phím tắt"],
  keyCut: ["cut", "đã cắt"],
  keyRiskiest: ["riskiest cut", "chỗ cắt rủi ro nhất"],
  keyTopic: ["topic word", "từ chủ đề"],
  keyDoubtful: ["to check", "cần xem"],
  keyEdited: ["yours: the slider leaves it alone", "bạn đã chốt: thanh trượt không đổi"],
  keyMove: ["move", "di chuyển"],
  keyToggle: ["cut or put back", "cắt hoặc giữ lại"],
  keyNext: ["next to check", "chỗ cần xem tiếp theo"],
  keyPrevious: ["previous", "chỗ trước"],

  topic: ["topic word, score {}", "từ chủ đề, điểm {}"],
  risk: ["risk {}", "rủi ro {}"],
  grammar: ["May not read as a sentence.", "Có thể sai ngữ pháp."],
  meaning: ["May have changed the meaning.", "Có thể đã sai nghĩa."],
  either: ["May be broken or false.", "Có thể sai ngữ pháp hoặc sai nghĩa."],
  fragment: ["No whole sentence fits the limit.", "Không có câu trọn vẹn nào vừa giới hạn."],
  foreign: ["Not read as Vietnamese, so left as it is.", "Không đọc được như tiếng Việt nên giữ nguyên."],
  riskiest: ["Riskiest cut: “{}”.", "Chỗ cắt rủi ro nhất: “{}”."],
  tooLong: ["Over the limit by {}.", "Vượt giới hạn {}."],
  allTooLong: ["With the sentences after it, over the limit by {}.", "Cùng các câu sau, vượt giới hạn {}."],
  tooFast: ["Too fast to read.", "Quá nhanh, đọc không kịp."],
  tooWide: ["Does not fit in {} line(s) of {}.", "Không vừa {} dòng, mỗi dòng {} ký tự."],
  badLines: ["Its lines need mending.", "Cần sửa cách xuống dòng."],
  edited: ["Edited: its risk is not known.", "Đã sửa: chưa rõ rủi ro."],
  yours: ["yours", "đã chốt"],
  dropped: ["Left out.", "Đã bỏ."],
  putBack: ["Put back", "Lấy lại"],
  accept: ["Accept", "Duyệt"],
  options: ["Alternatives", "Phương án khác"],
  suggested: ["Suggested", "Đề xuất"],
  original: ["Original", "Bản gốc"],
  alternative: ["Alternative", "Phương án"],
  drop: ["Leave the sentence out", "Bỏ cả câu"],
};
const LANGUAGES = ["en", "vi"];
let language = navigator.language.startsWith("vi") ? "vi" : "en";
const FORMATS = Object.fromEntries(LANGUAGES.map((each) => [each, new Intl.NumberFormat(each)]));

function say(name, ...values) {
  return LABELS[name][LANGUAGES.indexOf(language)].replace(/\{\}/g, () => figure(values.shift()));
}

const figure = (value) => (typeof value === "number" ? FORMATS[language].format(value) : value);
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
