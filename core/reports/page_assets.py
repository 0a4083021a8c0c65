"""The style and the script of the report's page. No text of the user's ever enters them."""

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #20262e; background: #fff;
  margin: 0 24px 48px }
h1 { font-size: 22px; margin: 20px 0 0 }
h2 { font-size: 16px; margin: 24px 0 4px; overflow-wrap: anywhere }
small, code, output, .rule > p { color: #59636f; font-weight: normal }
code { font-size: 12px }
nav { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: 8px;
  align-items: center; padding: 10px 0; background: #fff; border-bottom: 1px solid #d5dae0 }
input, select { font: inherit; padding: 4px 8px }
.key { margin-left: auto; font-size: 13px }
.key span { white-space: nowrap; display: inline-block }
.key i { display: inline-block; width: 10px; height: 10px; margin: 0 4px 0 12px; border: 1px solid }
summary { cursor: pointer; padding: 3px 0 }
.error { color: #c01810 }
.note { color: #1259b8 }
.rule > p { margin: 0 0 8px }
.list { margin-top: 16px; overflow-wrap: anywhere }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(400px, 100%), 1fr));
  gap: 14px; margin-bottom: 12px }
article { content-visibility: auto; contain-intrinsic-size: auto 330px }
article > svg { display: block; width: 100%; cursor: zoom-in }
article.large { grid-column: 1 / -1 }
article.large > svg { max-height: 80vh; cursor: zoom-out }
article p { margin: 4px 0 0; font-size: 14px; overflow-wrap: anywhere }
[hidden] { display: none }
"""

SCRIPT = """
const [words, severity, code, shown] =
  ["words", "severity", "code", "shown"].map(id => document.getElementById(id));
const all = (root, selector) => [...root.querySelectorAll(selector)];
const total = all(document, "article").length;

function filter() {
  const wanted = words.value.toLowerCase().split(/\\s+/);
  const isAsked = Boolean(words.value || severity.value || code.value);
  let count = 0;
  for (const level of all(document, ".level")) {
    const rules = all(level, ".rule");
    for (const rule of rules) {
      const fits = [severity, code].every(it => !it.value || it.value === rule.dataset[it.id]);
      const before = count;
      for (const card of all(rule, "article")) {
        const text = `${rule.dataset.code} ${card.lastChild.textContent}`.toLowerCase();
        card.hidden = !(fits && wanted.every(word => text.includes(word)));
        count += !card.hidden;
      }
      rule.hidden = count === before;
      rule.open = isAsked || rule.dataset.severity === "error";
    }
    level.hidden = rules.every(rule => rule.hidden);
  }
  shown.value = `${count.toLocaleString("en")} of ${total.toLocaleString("en")} findings`;
}

document.querySelector("nav").addEventListener("input", filter);
document.querySelector("main").addEventListener("click", event => {
  event.target.closest("article > svg")?.parentNode.classList.toggle("large");
});
filter();
"""
