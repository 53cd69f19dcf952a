// Search, filter and sort the table of submissions. Without this script the table is all there, worst first.
(() => {
  "use strict";
  const FIRST = 50; // rows shown until all are asked for
  const table = document.getElementById("entries");
  if (!table) return;
  const body = table.tBodies[0];
  const form = document.querySelector("form");
  const all = document.getElementById("all");
  // Letters and digits alone, as typed on any keyboard. These letters have no accent to take off.
  const BARE = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };
  const plain = (text) =>
    text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}|]|[ʻʼ]/gu, "").replace(/[^ -~]/g, (c) => BARE[c] ?? c);
  const collator = new Intl.Collator("en", { numeric: true });

  const rows = Array.from(body.rows, (row, rank) => ({
    row,
    status: rank,
    name: row.cells[1].textContent,
    lab: row.dataset.lab,
    section: row.dataset.section,
    value: row.dataset.value && Number(row.dataset.value),
    finding: row.cells[5].textContent.trim(),
    mark: row.dataset.mark && Number(row.dataset.mark),
    flags: row.dataset.flags.split("|"),
    who: plain(row.dataset.who),
    rest: plain([row.dataset.words, ...Array.from(row.cells, (cell) => cell.textContent).slice(2, 6)].join("|")),
  }));
  let limit = FIRST;

  function show() {
    const words = form.elements.search.value.split(/[\s,]+/).map(plain);
    const flag = form.elements.flag.value;
    const filters = ["lab", "section", "status"].filter((key) => form.elements[key].value);
    const chosen = rows.filter(
      ({ row, flags }) =>
        (!flag || flags.includes(flag)) && filters.every((key) => row.dataset[key] === form.elements[key].value),
    );
    // "che" is Chen, and only failing that "Check cell B7".
    const named = chosen.filter(({ who }) => words.every((word) => who.includes(word)));
    const found = named.length
      ? named
      : chosen.filter(({ who, rest }) => words.every((word) => who.includes(word) || rest.includes(word)));
    const shown = document.createDocumentFragment();
    body.replaceChildren();
    for (const { row } of found.slice(0, limit)) shown.append(row);
    body.append(shown);
    body.className = "ready";
    all.hidden = found.length <= limit;
    const [visible, matching] = [body.rows.length, found.length].map((n) => n.toLocaleString("en"));
    document.getElementById("shown").textContent = found.length
      ? `Showing ${visible} of ${matching}${found.length < rows.length ? " that match" : ""}.`
      : "Nothing matches.";
    remember();
  }

  function sort(button) {
    const key = button.dataset.sort;
    const sign = button.parentNode.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    table.querySelector("[aria-sort]").removeAttribute("aria-sort");
    button.parentNode.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = ["status", "value", "mark"].includes(key) ? (a, b) => a - b : collator.compare;
    // Empty cells go last in both directions.
    rows.sort((a, b) => (a[key] === "") - (b[key] === "") || sign * compare(a[key], b[key]) || a.status - b.status);
    show();
  }

  function showFirst(count) {
    limit = count;
    show();
  }

  form.addEventListener("input", () => showFirst(FIRST));
  form.addEventListener("submit", (event) => event.preventDefault());
  all.addEventListener("click", () => {
    showFirst(Infinity);
    const next = body.rows[FIRST];
    next.tabIndex = -1;
    next.focus();
  });
  addEventListener("beforeprint", () => showFirst(Infinity));
  for (const button of table.querySelectorAll("[data-sort]")) button.addEventListener("click", () => sort(button));
  for (const link of document.querySelectorAll("[data-find]")) {
    link.addEventListener("click", () => {
      form.reset();
      form.elements.flag.value = link.dataset.find;
      form.elements.lab.value = link.dataset.in;
      showFirst(FIRST);
    });
  }

  // A grader opens a report and comes back, often to a page that the browser has loaded afresh.
  function remember() {
    const fields = Object.fromEntries(new FormData(form));
    const key = table.querySelector("[aria-sort] button").dataset.sort;
    history.replaceState({ fields, key, descending: Boolean(table.querySelector("[aria-sort=descending]")), limit }, "");
  }
  addEventListener("hashchange", remember);
  if (history.state) {
    const { fields, key, descending } = history.state;
    for (const [name, value] of Object.entries(fields)) {
      form.elements[name].value = value;
      form.elements[name].value ||= ""; // the choice may be gone since the last run
    }
    limit = history.state.limit;
    const button = table.querySelector(`[data-sort=${key}]`) ?? table.querySelector("[data-sort]");
    button.parentNode.hasAttribute("aria-sort") || sort(button);
    if (descending) sort(button);
  }
  show();
})();
