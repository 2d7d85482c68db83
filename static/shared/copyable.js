// Makes the copy buttons of templates/copyable.html work.

import { copyOnClick } from "./dom.js";

for (const box of document.querySelectorAll(".copyable")) {
  copyOnClick(box.querySelector("button"), box.querySelector("pre"));
}
