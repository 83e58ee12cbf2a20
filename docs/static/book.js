document.addEventListener("DOMContentLoaded", () => {
  addEnlargeButtons();
  closeDrawersOnNavigation();
});

// Search excerpts are cut from the pages' text, which includes the collapsed solutions and predictions.
// The search page loads Sphinx's Search object after this file, and runs its query on DOMContentLoaded.
document.addEventListener("readystatechange", () => {
  if (document.readyState !== "interactive" || typeof Search === "undefined") return;
  const htmlToText = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    page.querySelectorAll("article details").forEach((details) => details.remove());
    return htmlToText(page.documentElement.outerHTML, anchor);
  };
});

function addEnlargeButtons() {
  for (const image of document.querySelectorAll("article img:not(a img)")) {
    const button = Object.assign(document.createElement("button"), { className: "enlarge", title: "Enlarge" });
    image.replaceWith(button);
    button.append(image);
    button.onclick = () => enlargeImage(image);
  }
}

// Show `image` in a modal dialog, which a click or Escape closes.
function enlargeImage(image) {
  const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged" });
  const close = Object.assign(document.createElement("button"), { className: "btn btn-dark", textContent: "Close" });
  const copy = Object.assign(new Image(), { src: image.src, alt: image.alt });
  // Figures are rendered at twice their display size. On a phone, half of that is wider than the screen, and scrolls.
  copy.width = Math.max(image.naturalWidth / 2, 1.4 * image.width, Math.min(image.naturalWidth, 0.7 * innerWidth));
  dialog.append(close, copy);
  dialog.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

// A link within the page loads no new page, so the theme would leave its drawer over the target.
function closeDrawersOnNavigation() {
  for (const drawer of document.querySelectorAll("dialog[id$=sidebar-modal]")) {
    drawer.addEventListener("click", (event) => event.target.closest("a[href]") && drawer.close(), { capture: true });
  }
}
