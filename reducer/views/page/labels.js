// What the scripts say, in English and Vietnamese. The fixed labels, in page.html, show both.
const LABELS = {
  untitled: ["Cuts", "Bản rút gọn"],
  files: ["{} files", "{} tệp"],
  otherLanguage: ["Tiếng Việt", "English"],
  own: ["As asked", "Theo yêu cầu"],
  max_words: ["{} words", "{} từ"],
  max_chars: ["{} characters", "{} ký tự"],
  max_cps: ["{} cps", "{} ký tự/giây"],
  shortChars: ["{} chars", "{} ký tự"],
  of: ["{} of {}", "{} trên {}"],
  line: ["line {}", "dòng {}"],
  document: ["all {}", "cả bài {}"],
  editCount: ["{} held by your edits", "{} chỗ bạn đã chốt"],
  copied: ["Copied", "Đã sao chép"],
  noCopy: [
    "The browser does not allow this. Select the results and copy them.",
    "Trình duyệt không cho phép. Hãy chọn kết quả rồi sao chép.",
  ],
  download: ["Download", "Tải về"],
  unsaved: [
    "This browser does not keep your edits. Download them before you leave.",
    "Trình duyệt này không lưu chỉnh sửa. Hãy tải về trước khi rời trang.",
  ],
  nothing: ["Nothing is left to check.", "Không còn gì cần xem."],
  noProse: ["There is no text to shorten.", "Không có văn bản để rút gọn."],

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
  tooWide: ["Does not fit in {} lines of {}.", "Không vừa {} dòng, mỗi dòng {} ký tự."],
  badLines: ["Its lines need mending.", "Cần sửa cách xuống dòng."],
  extended: ["Stays {} s longer.", "Hiện lâu hơn {} giây."],
  moved: ["Words moved between it and a neighbour.", "Đã chuyển từ sang hoặc nhận từ của phụ đề bên cạnh."],
  edited: ["Edited: its risk is not known.", "Đã sửa: chưa rõ rủi ro."],
  yours: ["yours", "đã chốt"],
  dropped: ["Left out.", "Đã bỏ."],
  putBack: ["Put back", "Lấy lại"],
  restore: ["Put it back", "Lấy lại chỗ này"],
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
  const label = LABELS[name][LANGUAGES.indexOf(language)];
  return label
    .replace(/\{\}/g, () => figure(values.shift()))
    .replace(/(?<![\d,.])(1 (?:word|char|character|line))s\b/, "$1");
}

const figure = (value) => (typeof value === "number" ? FORMATS[language].format(value) : value);
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
