// The MCP Apps view: trick lists as checklists, a learning path as a route map, and the diary.
// It speaks JSON-RPC to the host itself, because the Apps SDK would have to be bundled in.

import { showDiary } from "./diary.js";
import { element, messageOf, problem, show, titled } from "./elements.js";

/**
 * @import { CallToolResult } from "@modelcontextprotocol/client"
 * @import { McpUiHostCapabilities, McpUiHostContext } from "@modelcontextprotocol/ext-apps"
 * @typedef {{ id: string, name: string, status: string, notes?: string, landedAt?: string }} Trick
 * @typedef {{ id: string, name: string, isPublic: boolean, totalTricks: number, completed: number, tricks: Trick[] }} List
 * @typedef {{ totalListCount: number, lists: List[], truncated: boolean, nextCursor?: string }} Book
 * @typedef {{ id: string, name: string, difficulty?: string, completed: boolean, requires?: string[] }} Step
 * @typedef {{ target: { name: string }, path: Step[], next: { id: string } | null, truncated: boolean }} Route
 */

// The host

const host = {
  /** @type {McpUiHostCapabilities} */ capabilities: {},
  /** @type {McpUiHostContext} */ context: {},
  /** @type {Record<string, unknown> | undefined} */ toolArguments: undefined,
  hasSentResult: false,
};

/** @type {Map<number, { resolve: (result: any) => void, reject: (error: Error) => void }>} */
const unanswered = new Map();
let lastRequestId = 0;

/** @param {object} message */
const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

/** @type {(method: string, params: object) => Promise<any>} */
const request = (method, params) =>
  new Promise((resolve, reject) => {
    unanswered.set(++lastRequestId, { resolve, reject });
    send({ id: lastRequestId, method, params });
  });

/** @param {MessageEvent} event */
function receive({ source, data }) {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result, error } = data;
  if (method === undefined) {
    if (error) unanswered.get(id)?.reject(new Error(error.message));
    else unanswered.get(id)?.resolve(result);
    unanswered.delete(id);
  } else if (method === "ping" || method === "ui/resource-teardown") send({ id, result: {} });
  else if (id !== undefined) send({ id, error: { code: -32601, message: "Method not found" } });
  else if (method === "ui/notifications/host-context-changed") followHost(params);
  // A host may also announce the calls that the view makes itself. Only the first call is drawn.
  else if (host.hasSentResult) return;
  else if (method === "ui/notifications/tool-input") host.toolArguments = params.arguments;
  else if (method === "ui/notifications/tool-result") showResult(params);
  else if (method === "ui/notifications/tool-cancelled") show(problem("The call was cancelled."));
}

/** @param {McpUiHostContext} change */
function followHost(change) {
  const { theme, styles, safeAreaInsets: inset } = Object.assign(host.context, change);
  const root = document.documentElement;
  root.removeAttribute("style");
  root.style.colorScheme = theme ?? "";
  for (const [name, value] of Object.entries(styles?.variables ?? {})) {
    if (value) root.style.setProperty(name, value);
  }
  if (inset)
    root.style.padding = `${inset.top}px ${inset.right}px ${inset.bottom}px ${inset.left}px`;
}

/**
 * The data of a tool's result. Throws the tool's own message if it failed.
 * @param {CallToolResult} result
 * @returns {any}
 */
function dataOf({ isError, structuredContent, content }) {
  if (!isError && structuredContent) return structuredContent;
  const text = content.find((block) => block.type === "text")?.text ?? "The call failed.";
  // Our failures are JSON, but a host that refuses a call answers in plain words.
  throw new Error(text.startsWith('{"') ? JSON.parse(text).error : text);
}

/** @type {(name: string, args: object) => Promise<any>} */
const callTool = async (name, args) =>
  dataOf(await request("tools/call", { name, arguments: args }));

/** @type {Map<string, { trick: string, status: string }>} */
const changesMadeHere = new Map();

/**
 * Without this the model would go on believing the result that it saw before the tick.
 * @param {Trick} trick
 */
function tellModel({ id, name, status }) {
  changesMadeHere.set(id, { trick: name, status });
  if (!host.capabilities.updateModelContext) return;
  const text = JSON.stringify({ savedFromChecklist: [...changesMadeHere.values()] });
  request("ui/update-model-context", { content: [{ type: "text", text }] }).catch(console.warn);
}

// Drawing

/** @param {CallToolResult} result */
function showResult(result) {
  host.hasSentResult = true;
  try {
    const data = dataOf(result);
    /** @param {string} cursor */
    const loadSessions = (cursor) => callTool("get_sessions", { ...host.toolArguments, cursor });
    if (data.lists) showBook(data);
    else if (data.totals) showDiary(data, host.capabilities.serverTools && loadSessions);
    else showRoute(data);
  } catch (error) {
    show(problem(messageOf(error)));
  }
}

// Checklists

const LANDED = "Complete";
const ROWS_SHOWN_AT_FIRST = 20;

/** @param {Book} book */
function showBook(book) {
  const heading = Object.assign(element("h1", "", "Trick lists"), { tabIndex: -1 });
  /** @type {(label: string, cursor?: string) => HTMLElement | false} */
  const loader = (label, cursor) => {
    const button = element("button", "", label);
    const alert = problem();
    button.onclick = async () => {
      try {
        showBook(await callTool("get_user_tricklists", { ...host.toolArguments, cursor }));
        document.querySelector("h1")?.focus();
      } catch (error) {
        alert.textContent = messageOf(error);
        document.querySelector("header")?.after(alert);
        alert.scrollIntoView({ block: "nearest" });
      }
    };
    return !!host.capabilities.serverTools && button;
  };
  let rows = 0;
  const cards = book.lists.map((list, index) => {
    rows += list.tricks.length;
    return checklist(list, index === 0 || rows <= ROWS_SHOWN_AT_FIRST);
  });
  show(
    // A reopened conversation replays its old result, so there has to be a way to the present.
    element("header", "", heading, loader("Refresh")),
    ...cards,
    cards.length === 0 &&
      element("p", "quiet", book.totalListCount ? "No list matches." : "No lists yet."),
    !!book.nextCursor && loader("Next page", book.nextCursor),
  );
}

/** @type {(list: List, open: boolean) => HTMLElement} */
function checklist(list, open) {
  const count = Object.assign(element("span", "quiet"), { role: "status" });
  const bar = Object.assign(element("progress", ""), {
    max: list.totalTricks || 1,
    ariaHidden: "true",
  });
  /** @param {number} change */
  const countLanded = (change) => {
    bar.value += change;
    count.textContent = `${bar.value} of ${list.totalTricks} landed`;
  };
  countLanded(list.completed);
  const isPublic = list.isPublic && element("span", "badge", "Public");
  const shown = list.tricks.length;
  const card = element(
    "details",
    "card",
    element(
      "summary",
      "",
      element("h2", "name", element("bdi", "", list.name)),
      isPublic,
      element("span", "tally", bar, count),
    ),
    shown > 0 && element("ul", "", ...list.tricks.map((trick) => checklistRow(trick, countLanded))),
    list.totalTricks === 0 && element("p", "quiet", "No tricks yet."),
    shown < list.totalTricks &&
      element("p", "quiet", `Showing ${shown} of ${list.totalTricks} tricks.`),
  );
  return Object.assign(card, { open });
}

/** @type {(trick: Trick, countLanded: (change: number) => void) => HTMLElement} */
function checklistRow(trick, countLanded) {
  const statusAtFirst = trick.status;
  const otherStatus = statusAtFirst === LANDED ? "To Do" : LANDED;
  /** @type {string | undefined} */
  let changeId;
  const box = Object.assign(element("input", ""), {
    type: "checkbox",
    disabled: !host.capabilities.serverTools,
  });
  const badge = element("span", "");
  const alert = problem();
  const paint = () => {
    box.checked = trick.status === LANDED;
    // Not `disabled`, which would drop the keyboard's focus.
    box.ariaDisabled = null;
    badge.className = box.checked ? "badge landed" : "badge current";
    badge.textContent = box.checked ? "Landed" : trick.status === "Learning" ? "Learning" : "";
  };
  box.onclick = async (event) => {
    if (box.ariaDisabled) return event.preventDefault();
    const status = trick.status === statusAtFirst ? otherStatus : statusAtFirst;
    box.ariaDisabled = "true";
    alert.textContent = "";
    try {
      // randomUUID is missing where a host serves views over plain HTTP.
      const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
      // Only an undo takes a click back whole. Setting the status would leave or lose a landing.
      const saved = await (changeId
        ? callTool("undo_change", { change_id: changeId, idempotency_key: key })
        : callTool("update_trick_status", { trick_id: trick.id, status, idempotency_key: key }));
      changeId = status === statusAtFirst ? undefined : saved.changeId;
      trick.status = status;
      countLanded(status === LANDED ? 1 : -1);
      tellModel(trick);
    } catch (error) {
      alert.textContent = messageOf(error);
    }
    paint();
  };
  paint();
  return element(
    "li",
    "",
    element("label", "", box, titled(trick.name, trick.notes), badge),
    alert,
  );
}

// The learning path

const LANE_WIDTH = 20;
const STEP_LABELS = { landed: "Landed", covered: "Covered", current: "Next up", ahead: "" };

/** @typedef {{ step: Step, row: number, lane: number, lastRow: number, isBehind: boolean }} Line */

/**
 * Lays steps out like a commit graph, which stays legible at any width: one row each, and a line
 * that holds its lane from a step down to the last step that requires it.
 * @param {Step[]} path
 */
function layOut(path) {
  // Whoever has landed an ollie can push, though they never put that on a list.
  const behind = new Set(path.filter((step) => step.completed).map((step) => step.name));
  for (const step of path.toReversed()) {
    if (behind.has(step.name)) step.requires?.forEach((name) => behind.add(name));
  }
  /** @type {Line[]} */
  const lines = [];
  for (const [row, step] of path.entries()) {
    const taken = lines.filter((line) => line.lastRow > row).map((line) => line.lane);
    let lane = 0;
    while (taken.includes(lane)) lane++;
    const lastRow = path.findLastIndex((later) => later.requires?.includes(step.name));
    lines.push({ step, row, lane, lastRow, isBehind: behind.has(step.name) });
  }
  return lines;
}

/**
 * One row's slice of the map. It is two units high and stretches to fit the row's text.
 * @type {(own: Line, lines: Line[], state: string) => HTMLElement}
 */
function track(own, lines, state) {
  const namespace = "http://www.w3.org/2000/svg";
  const width = (Math.max(...lines.map((line) => line.lane)) + 1) * LANE_WIDTH;
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", `0 0 ${width} 2`);
  svg.setAttribute("preserveAspectRatio", "none");
  const stopX = (own.lane + 0.5) * LANE_WIDTH;
  for (const { step, row, lane, lastRow, isBehind } of lines.filter(
    (line) => line.row <= own.row,
  )) {
    const x = (lane + 0.5) * LANE_WIDTH;
    const arrives =
      row < own.row && own.step.requires?.includes(step.name) ? `M${x} 0Q${x} 1 ${stopX} 1` : "";
    const goesOn = lastRow > own.row ? `M${x} ${row === own.row ? 1 : 0}V2` : "";
    if (!arrives && !goesOn) continue;
    const stroke = svg.appendChild(document.createElementNS(namespace, "path"));
    stroke.setAttribute("d", arrives + goesOn);
    stroke.classList.toggle("landed", isBehind);
  }
  const stop = element("span", `stop ${state}`);
  const slice = Object.assign(element("span", "track", svg, stop), { ariaHidden: "true" });
  slice.style.width = `min(${width}px, 40%)`;
  stop.style.left = `${(100 * stopX) / width}%`;
  return slice;
}

/** @param {Route} route */
function showRoute({ target, path, next, truncated }) {
  const lines = layOut(path);
  const rows = lines.map((line) => {
    const { id, name, difficulty, completed, requires } = line.step;
    /** @type {keyof typeof STEP_LABELS} */
    let state = id === next?.id ? "current" : "ahead";
    if (line.isBehind) state = completed ? "landed" : "covered";
    const detail = [difficulty, requires?.length && `after ${requires.join(", ")}`]
      .filter(Boolean)
      .join(" · ");
    const badge = element("span", `badge ${state}`, STEP_LABELS[state]);
    return element("li", `step ${state}`, track(line, lines, state), titled(name, detail), badge);
  });
  const ahead = lines.filter((line) => !line.isBehind).length;
  const count = element("span", "badge", ahead ? `${ahead} to go` : "Done");
  show(
    element("header", "", element("h1", "", "Path to ", element("bdi", "", target.name)), count),
    truncated && element("p", "quiet", "Earlier steps are left out."),
    element("ol", "card", ...rows),
  );
}

// Start

addEventListener("message", receive);
const welcome = await request("ui/initialize", {
  protocolVersion: "2026-01-26",
  appInfo: { name: "trickbook", version: "1" },
  appCapabilities: { availableDisplayModes: ["inline"] },
});
host.capabilities = welcome.hostCapabilities;
followHost(welcome.hostContext);
send({ method: "ui/notifications/initialized" });
new ResizeObserver(() => {
  const height = Math.ceil(document.documentElement.getBoundingClientRect().height);
  send({ method: "ui/notifications/size-changed", params: { height } });
}).observe(document.documentElement, { box: "border-box" });
