// Distribute the blocks of <main> over slides, by measuring them in the browser.
const MAX_WORD_COUNT = 80; // of the prose on a slide, unless one paragraph has more
const MIN_ZOOM = 0.75; // a block that would need less is split, if it has rows, items or lines
const MIN_FIGURE_SCALE = 0.55; // of its pixel height, to share a slide with text. Figures are rendered at twice their size.

const isHeading = (block) => block.matches("h1, h2, h3, h4");
const isEquation = (block) => block.matches("p:has(> mjx-container[display])") && !block.textContent.trim();
const isExhibit = (block) => block.matches("figure, table, .highlight, .output:has(table)");
// A paragraph with a bold lead-in, such as "Step 2." or "1. By hand.", starts a slide.
const startsSlide = (block) => block.matches(".prediction") || (block.firstChild?.nodeName === "STRONG" && /[.,]$/.test(block.firstChild.textContent));
const countWords = (blocks) => blocks.filter((block) => block.matches("p, ul, ol, .hint")).flatMap((block) => block.textContent.match(/\S+/g) ?? []).length;
const overflows = (content) => content.scrollHeight > content.clientHeight;

// Group the blocks that make one statement: a sentence with its equation, list or code, code with its output, and a
// figure with the paragraph that interprets it. A prediction's result follows a copy of its question.
function groupBlocks(blocks) {
  const groups = [];
  for (const [index, block] of blocks.entries()) {
    const previous = blocks[index - 1];
    if (previous && !isHeading(previous) && block.matches(".prediction")) groups.push([previous.cloneNode(true), block]);
    else if (previous && continuesGroup(groups.at(-1), block)) groups.at(-1).push(block);
    else groups.push([block]);
  }
  return groups;
}

function continuesGroup(group, block) {
  const previous = group.at(-1);
  if (isHeading(block) || isHeading(previous) || previous.matches(".prediction")) return false;
  if (group[0].matches("figure")) return block.matches("p, .output:has(> pre)") && !previous.matches("p");
  if (isEquation(block) || (isEquation(previous) && /^[a-z]/.test(block.textContent))) return true;
  if (previous.matches("p")) return block.matches(".highlight, ul, ol") || /:\s*$/.test(previous.textContent);
  return previous.matches(".highlight") && block.matches(".output");
}

// Return two halves of a table, list or listing, or null if it cannot be divided.
function splitBlock(block) {
  const halves = [block.cloneNode(true), block.cloneNode(true)];
  const selectItems = (root) => [...root.querySelectorAll(block.matches("ul, ol") ? ":scope > li" : "tbody > tr")];
  const itemCount = selectItems(block).length;
  const lines = block.querySelectorAll("pre").length === 1 ? block.querySelector("pre").innerHTML.trimEnd().split("\n") : [];
  if (itemCount > 1) {
    const middle = Math.ceil(itemCount / 2);
    selectItems(halves[0]).slice(middle).forEach((item) => item.remove());
    selectItems(halves[1]).slice(0, middle).forEach((item) => item.remove());
    if (block.matches("ol")) halves[1].start = block.start + middle;
  } else if (lines.length > 1) {
    // Prefer the blank line nearest to the middle.
    const cost = (index) => Math.abs(index - lines.length / 2) + (lines[index - 1].trim() ? lines.length / 3 : 0);
    const middle = [...lines.keys()].slice(1).sort((left, right) => cost(left) - cost(right))[0];
    halves[0].querySelector("pre").innerHTML = lines.slice(0, middle).join("\n").trimEnd();
    halves[1].querySelector("pre").innerHTML = lines.slice(middle).join("\n");
  } else return null;
  halves.forEach((half) => (half.style.zoom = ""));
  return halves;
}

// Append `group` to `content` and return true if it fits. Otherwise restore `content` and return false.
function tryAppend(content, group) {
  content.append(...group);
  group.forEach(fitWidth);
  const image = content.querySelector("figure img");
  const previousHeight = image?.style.maxHeight;
  const reducedHeight = image?.height - (content.scrollHeight - content.clientHeight) - 1;
  if (overflows(content) && reducedHeight >= MIN_FIGURE_SCALE * image?.naturalHeight) image.style.maxHeight = `${reducedHeight}px`;
  if (!overflows(content)) return true;
  if (image) image.style.maxHeight = previousHeight;
  group.forEach((block) => block.remove());
  return false;
}

// Replace <main> with slides, and return their number.
function paginate() {
  const source = document.querySelector("main");
  const queue = groupBlocks([...source.children]);
  source.remove();
  let heading, chapter, content;

  function startSlide(isTitle = false) {
    if (content && !content.children.length && !content.parentElement.matches(".title")) content.parentElement.remove();
    const slide = Object.assign(document.createElement("section"), { className: isTitle ? "title" : "" });
    content = Object.assign(document.createElement("div"), { className: "content" });
    slide.append(Object.assign(document.createElement(isTitle ? "h1" : "h2"), { innerHTML: heading }), content);
    slide.append(Object.assign(document.createElement("footer"), { textContent: chapter }));
    document.body.append(slide);
  }

  while (queue.length) {
    const group = queue.shift();
    const [first] = group;
    if (isHeading(first)) {
      heading = first.innerHTML;
      if (first.matches("h1")) chapter = first.textContent;
      startSlide(first.matches("h1"));
      continue;
    }
    const present = [...content.children];
    const isTooLong = countWords(group) > 0 && countWords([...present, ...group]) > MAX_WORD_COUNT;
    const isNewIdea = isTooLong || group.some(startsSlide) || (group.some(isExhibit) && present.some(isExhibit));
    if (present.length && !isNewIdea && tryAppend(content, group)) continue;
    if (present.length) startSlide();
    if (tryAppend(content, group)) continue;
    if (content.parentElement.matches(".title")) {
      startSlide();
      queue.unshift(group);
    } else if (group.length > 1) queue.unshift(group.slice(0, -1), group.slice(-1));
    else {
      content.append(first);
      shrinkWhile(first, () => overflows(content) && first.currentCSSZoom > MIN_ZOOM);
      const halves = overflows(content) && splitBlock(first);
      if (halves) {
        first.remove();
        queue.unshift(...halves.map((half) => [half]));
      } else shrinkWhile(first, () => overflows(content));
    }
  }
  const footers = document.querySelectorAll("section > footer");
  footers.forEach((footer, index) => footer.append(` \u2003 ${index + 1} / ${footers.length}`));
  return footers.length;
}
