// The pieces that every picture is drawn with.

/**
 * Strings become text nodes, so nothing from a result is ever parsed as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string | false | null | undefined)[]} children
 */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.map((child) => child || ""));
  return made;
}

/** @param {(Node | false | undefined)[]} parts */
export const show = (...parts) =>
  document.querySelector("main")?.replaceChildren(...parts.filter((part) => !!part));

export const problem = (message = "") =>
  Object.assign(element("p", "problem", message), { role: "alert" });

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(title: string, detail: string | undefined) => HTMLElement} */
export const titled = (title, detail) =>
  element("span", "name", element("bdi", "", title), detail && element("bdi", "quiet", detail));
