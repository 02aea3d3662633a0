// Tables of inputs that behave a little like a spreadsheet.

const inputsOf = (row) => [...row.querySelectorAll("td > :is(input, select)")];

function filterRows(search) {
  const wanted = search.value.trim().toLowerCase();
  for (const row of document.querySelector(search.dataset.filterRows).tBodies[0].rows) {
    row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
  }
}

function setAll(source) {
  const shown = `tbody tr:not([hidden]) [name="${source.dataset.setAll}"]:not([readonly])`;
  for (const input of source.closest("table").querySelectorAll(shown)) input.value = source.value;
}

function addRow(body) {
  const row = body.lastElementChild.cloneNode(true);
  for (const input of inputsOf(row)) if (input.tagName === "INPUT") input.value = "";
  body.append(row);
  return row;
}

function put(input, text) {
  if (input.tagName === "INPUT") return void (input.value = text);
  const match = [...input.options].find((one) => one.text.toLowerCase() === text.toLowerCase());
  input.value = match?.value ?? "";
}

// A block that does not fit is refused whole: a value silently cut off would be lost data.
function pasteBlock(target, text) {
  const block = text.replace(/[\r\n]+$/, "").split(/\r\n|\r|\n/).map((line) => line.split("\t"));
  const body = target.closest("tbody");
  const first = target.closest("tr").sectionRowIndex;
  const column = inputsOf(target.closest("tr")).indexOf(target);
  const tooWide = block.some((cells) => column + cells.length > inputsOf(body.rows[first]).length);
  const tooLong = !("grows" in body.dataset) && first + block.length > body.rows.length;
  if (tooWide || tooLong) return alert("That block does not fit here. Use “Paste a table” for it.");
  block.forEach((cells, down) => {
    const inputs = inputsOf(body.rows[first + down] ?? addRow(body));
    cells.forEach((cell, across) => put(inputs[column + across], cell.trim()));
  });
}

function follow(field) {
  if (field.dataset.filterRows) filterRows(field);
  if (field.dataset.setAll) setAll(field);
}

document.addEventListener("input", ({ target }) => follow(target));

// On a slow line, people type before this script has arrived.
for (const field of document.querySelectorAll("[data-filter-rows], [data-set-all]")) {
  if (field.value) follow(field);
}

document.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text/plain");
  if (!event.target.matches(".inputs td > input") || !/[\t\n]/.test(text.trim())) return;
  event.preventDefault();
  pasteBlock(event.target, text);
});

// Enter moves down a column instead of sending a half-filled form.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches(".inputs input, [data-filter-rows]")) return;
  event.preventDefault();
  const row = event.target.closest("tbody tr");
  const below = row?.nextElementSibling;
  if (below) inputsOf(below)[inputsOf(row).indexOf(event.target)]?.focus();
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset.addRow) inputsOf(addRow(document.querySelector(target.dataset.addRow)))[0].focus();
});
