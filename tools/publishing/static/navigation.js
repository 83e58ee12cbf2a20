// Show one slide at a time, scaled to the window. The URL's fragment holds its number.
const slides = [...document.querySelectorAll("section")];
const OFFSETS = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1, Home: -Infinity, End: Infinity };

function showSlide(offset) {
  const number = Math.max(1, Math.min(slides.length, (parseInt(location.hash.slice(1)) || 1) + offset));
  slides.forEach((slide, index) => slide.classList.toggle("current", index + 1 === number));
  document.body.style.setProperty("--scale", Math.min(innerWidth / 1280, innerHeight / 720));
  location.replace(`#${number}`);
}

document.body.classList.add("presenting");
addEventListener("keydown", (event) => event.key in OFFSETS && showSlide(OFFSETS[event.key]));
addEventListener("click", (event) => event.target.closest("a") || showSlide(event.clientX < innerWidth / 4 ? -1 : 1));
for (const type of ["resize", "hashchange"]) addEventListener(type, () => showSlide(0));
showSlide(0);
