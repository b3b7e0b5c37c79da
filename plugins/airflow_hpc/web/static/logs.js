import { api } from "./server.js";

const COLOUR_CODES = /\x1b\[[0-9;?]*[A-Za-z]/g;
const reading = new WeakSet();

async function readLog(card) {
  const [note, text] = [card.querySelector("small"), card.querySelector("pre")];
  reading.add(card);
  try {
    const tail = await api(card.dataset.log);
    const content = tail.text.replace(COLOUR_CODES, "");
    const following = text.scrollHeight - text.scrollTop - text.clientHeight < 24;
    if (text.textContent !== content && !isSelected(text)) text.textContent = content;
    if (following) text.scrollTop = text.scrollHeight;
    text.dataset.empty = tail.stored ? "Empty." : "Nothing so far.";
    note.textContent = tail.start ? `the last ${Math.round((tail.end - tail.start) / 1024)} KiB` : "";
    note.classList.remove("bad");
    if (tail.stored && text.textContent === content) delete card.dataset.log;
  } catch (error) {
    text.dataset.empty = "";
    note.textContent = error.message;
    note.classList.add("bad");
  } finally {
    reading.delete(card);
  }
}

const isSelected = (element) => !getSelection().isCollapsed && element.contains(getSelection().anchorNode);

export function readLogs() {
  for (const card of document.querySelectorAll("[data-log]")) {
    if (!reading.has(card)) readLog(card);
  }
}
