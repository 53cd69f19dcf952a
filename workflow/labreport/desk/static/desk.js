// The server makes every page. This sends its forms without a reload, and adds keys, dragging and dropping.

const POLL = 1500; // ms
const DRAG = 4; // of the plot's units: less is a click
const FIELDS = "input:not([type=hidden], [type=file]), textarea, select";
const TYPING = "input:not([type=checkbox], [type=file]), textarea";
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];

// One request at a time, so that each decision starts from the one before.
let turn = Promise.resolve();
let waiting = 0;
let swapping = false;
let refused = false; // then what was clicked meanwhile must not go ahead and hide the reason
function inTurn(work) {
  waiting += 1;
  document.body.ariaBusy = "true";
  turn = turn.then(() => refused || work()).catch(complain).finally(() => {
    waiting -= 1;
    refused &&= waiting > 0;
    document.body.ariaBusy = String(waiting > 0);
    byId("progress").hidden = true;
  });
}

function complain(error) {
  const text = error instanceof ProgressEvent ? "The desk does not answer. Is it still running?" : error.message;
  const note = Object.assign(document.createElement("p"), { className: "problem", textContent: `Not saved. ${text}` });
  byId("said").replaceChildren(note);
  refused = true;
}

function ask(address, body, shown) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(body ? "POST" : "GET", address);
    request.responseType = "document";
    if (shown) {
      const bar = Object.assign(byId("progress"), { hidden: false });
      request.upload.onprogress = ({ loaded, total }) =>
        loaded < total ? (bar.value = loaded / total) : bar.removeAttribute("value");
    }
    request.onerror = reject;
    request.onload = () => {
      const page = request.response?.getElementById("page");
      if (page) resolve({ page, ok: request.status === 200 });
      else reject(new Error(`The desk answered ${request.status}. Its terminal may say why, or give a new address.`));
    };
    request.send(body);
  });
}

function isEdited(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((o) => o.defaultSelected));
  return field.value !== field.defaultValue;
}

const stateOf = (field) => (field.type === "checkbox" ? field.checked : field.value);

// `sent` has what each field held when its form went off. Whatever else was typed stays.
function show(page, sent = new Map()) {
  const old = byId("page");
  const same = old.dataset.file ? page.dataset.file === old.dataset.file : page.dataset.here === old.dataset.here;
  const edited = all(FIELDS).filter((f) => (sent.has(f.id) ? sent.get(f.id) !== stateOf(f) : isEdited(f)));
  const { id, selectionStart, selectionEnd } = document.activeElement;
  const scrolled = all(".evidence, .grid").map((box) => [box.className, box.scrollLeft, box.scrollTop]);
  document.title = page.ownerDocument.title;
  swapping = true;
  old.replaceWith(page);
  swapping = false;
  history[same ? "replaceState" : "pushState"](null, "", page.dataset.here);
  if (!same || byId("said").children.length) scrollTo(0, 0);
  byId("download")?.click();
  if (!same) return;
  for (const { id, value, checked } of edited) Object.assign(byId(id) ?? {}, { value, checked });
  for (const [name, left, top] of scrolled) document.querySelector(`.${name}`)?.scrollTo(left, top);
  byId(id)?.focus({ preventScroll: true });
  if (selectionStart != null) byId(id)?.setSelectionRange(selectionStart, selectionEnd);
}

function send(form, action) {
  const file = byId("page").dataset.file;
  const formId = form.getAttribute("id");
  inTurn(async () => {
    if (formId && byId("page").dataset.file !== file) return; // the grader has not seen this one yet
    const now = form.elements.step ? byId("undo")?.form : (byId(formId) ?? form);
    if (!now) return;
    const body = new FormData(now);
    const fields = [...now.querySelectorAll(FIELDS)];
    for (const field of fields.filter(isEdited)) body.append("changed", field.name);
    if (action) body.set("do", action);
    else if ("live" in now.dataset && !body.has("changed")) return;
    const upload = body.get("file");
    if (upload) body.set("saved", Math.floor(upload.lastModified / 1000));
    const sent = new Map(fields.map((field) => [field.id, stateOf(field)]));
    const { page, ok } = await ask(now.getAttribute("action"), body, upload || "long" in now.dataset);
    show(page, ok ? sent : undefined);
    refused = !ok;
  });
}

const go = (address) => inTurn(async () => show((await ask(address)).page));

addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.target, event.submitter?.value);
});

// A new page under the pointer would swallow the click that took the focus out of a field.
let released = Promise.resolve();
addEventListener("pointerdown", () => {
  released = new Promise((done) => {
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => setTimeout(done), { once: true });
    setTimeout(done, 1000);
  });
}, true);

// Text that came through a swap fires no change of its own, so leaving a field saves it too.
for (const name of ["change", "focusout"]) {
  addEventListener(name, ({ target }) => {
    if (swapping || !target.form) return;
    if (target.type === "file" && name === "change") target.form.requestSubmit();
    else if ("live" in target.form.dataset && target.matches(FIELDS) && isEdited(target)) {
      inTurn(() => released);
      send(target.form);
    }
  });
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([download], [target])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.href);
});

addEventListener("popstate", () => location.reload());
addEventListener("beforeunload", (event) => {
  if (waiting || all("#comment, #mark").some(isEdited)) event.preventDefault();
});

// Keys

function move(among, step) {
  const at = among.indexOf(document.activeElement);
  among[at < 0 ? 0 : Math.min(Math.max(at + step, 0), among.length - 1)]?.focus();
}

function onPoint(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10 }[event.key];
  const end = { "[": "low", "]": "high" }[event.key];
  if (step) move(all("#plot circle"), step);
  else if (end) setStretch({ [end]: event.target.dataset.x });
  else if (event.key === " " || event.key === "Enter") toggle(event.target);
  else return false;
  return true;
}

function onField({ key, target, shiftKey, isComposing }) {
  if (key === "Escape") target.blur();
  else if (key !== "Enter" || shiftKey || isComposing || !("live" in target.form.dataset)) return false;
  else if (target.form === byId("remarks")) send(target.form, "accept");
  else target.blur();
  return true;
}

function onPage({ key, repeat }) {
  const owner = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const step = { j: 1, k: -1 }[key];
  if (owner?.matches("a, button")) repeat || owner.click();
  else if (owner) owner.focus(), owner.matches("input") && owner.select();
  else if (step) move(all("[data-row] a"), step);
  else return false;
  return true;
}

addEventListener("keydown", (event) => {
  if (event.metaKey || (event.ctrlKey && !event.altKey && event.key !== "Enter")) return;
  const { target } = event;
  if (target.matches(TYPING) ? onField(event) : (target.dataset.place && onPoint(event)) || onPage(event)) {
    event.preventDefault();
  }
});

// The plot and the grid

const toggle = (point) => send(byId("act"), `point ${point.dataset.place}`);

function setStretch(ends) {
  for (const [end, value] of Object.entries(ends)) byId(end).value = value;
  send(byId("stretch"));
}

function drag(onMove, onEnd) {
  addEventListener("pointermove", onMove);
  addEventListener("pointerup", (event) => {
    removeEventListener("pointermove", onMove);
    onEnd(event);
  }, { once: true });
}

function dragOnPlot(plot, start) {
  const matrix = plot.getScreenCTM().inverse();
  const across = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(matrix).x;
  const ends = (event) => [across(start), across(event)].sort((a, b) => a - b);
  const axes = byId("axes").getBBox();
  const low = Number(plot.dataset.low), span = plot.dataset.high - low;
  const place = Math.floor(Math.log10(span)) - 3;
  const valueAt = (x) => Number(`${Math.round((low + ((x - axes.x) / axes.width) * span) / 10 ** place)}e${place}`);
  drag((event) => {
    const [left, right] = ends(event);
    byId("band").setAttribute("x", left);
    byId("band").setAttribute("width", right - left);
  }, (event) => {
    const [left, right] = ends(event);
    byId("band").setAttribute("width", 0);
    if (right - left >= DRAG) setStretch({ low: valueAt(left), high: valueAt(right) });
    else if (start.target.dataset.place) toggle(nearest(event));
  });
}

function nearest({ clientX, clientY }) {
  const distance = (point) => {
    const { x, y, width, height } = point.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  };
  return all("#plot circle").reduce((best, point) => (distance(point) < distance(best) ? point : best));
}

function dragOnGrid(first) {
  let block = [];
  const between = (at, a, b) => (at - a) * (at - b) <= 0;
  const row = (cell) => cell.parentElement.rowIndex;
  drag(({ target: last }) => {
    if (!last.dataset?.cell) return;
    block = all("[data-cell]").filter((cell) => cell.classList.toggle("chosen",
      between(row(cell), row(first), row(last)) && between(cell.cellIndex, first.cellIndex, last.cellIndex)));
  }, () => {
    if (block.length < 2) return block[0]?.classList.remove("chosen");
    byId("cells").value = `${block[0].dataset.cell}:${block.at(-1).dataset.cell}`;
    send(byId("reading"));
  });
}

addEventListener("pointerdown", (event) => {
  if (event.button) return;
  if (event.target.closest("#plot")) dragOnPlot(byId("plot"), event);
  else if (event.target.dataset.cell) dragOnGrid(event.target);
});

// Dropping. Beside a box, the browser would leave the desk to open the file.

for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    const box = event.target.closest(".drop");
    for (const each of all(".drop")) each.classList.toggle("over", each === box && name === "dragover");
    if (box && name === "drop") {
      box.control.files = event.dataTransfer.files;
      box.control.form.requestSubmit();
    }
  });
}

// The workflow's progress, and the queue as it fills.

async function poll() {
  const page = byId("page");
  try {
    const { text } = await (await fetch(page.dataset.state)).json();
    if (page !== byId("page")) return;
    if (byId("state").textContent !== text) {
      byId("state").textContent = text;
      page.toggleAttribute("data-waiting", true);
    }
    if (byId("queue") && !waiting && "waiting" in page.dataset) {
      const fresh = (await ask(page.dataset.here)).page;
      await released;
      if (page !== byId("page")) return;
      const { id } = document.activeElement;
      for (const part of ["#queue", "header nav"]) {
        const [old, made] = [page, fresh].map((each) => each.querySelector(part));
        if (!old.isEqualNode(made)) old.replaceWith(made);
      }
      page.toggleAttribute("data-waiting", "waiting" in fresh.dataset);
      byId(id)?.focus({ preventScroll: true });
    }
  } catch {
    byId("state").textContent = "The desk does not answer";
  } finally {
    setTimeout(poll, POLL);
  }
}
setTimeout(poll, POLL);
