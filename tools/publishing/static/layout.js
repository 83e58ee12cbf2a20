// Typesetting and fitting, for handouts and slides. This file must load before MathJax.
window.MathJax = {
  tex: { inlineMath: [["$", "$"], ["\\(", "\\)"]], packages: { "[-]": ["noerrors", "noundefined"] } },
  svg: { fontCache: "local" },
  options: { ignoreHtmlClass: "verbatim", enableMenu: false, menuOptions: { settings: { assistiveMml: false } } },
};

// Wait for formulas, fonts and images, and return MathJax's error messages.
async function typeset() {
  await MathJax.startup.promise;
  await Promise.all([document.fonts.ready, ...[...document.images].map((image) => image.decode())]);
  return [...document.querySelectorAll("[data-mjx-error]")].map((node) => node.dataset.mjxError);
}

// Zoom `block` out until `overflows()` is false.
function shrinkWhile(block, overflows) {
  for (let zoom = Number(block.style.zoom || 1); overflows(); block.style.zoom = zoom) {
    zoom *= 0.97;
    if (zoom < 0.2) throw new Error(`cannot fit the block that starts with: ${block.textContent.slice(0, 80)}`);
  }
}

function fitWidth(block) {
  shrinkWhile(block, () => block.scrollWidth > block.clientWidth + 1);
}
