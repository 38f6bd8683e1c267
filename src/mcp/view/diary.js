// The diary: one trick's consistency by week, and a calendar of sessions.

import { element, messageOf, problem, show, titled } from "./elements.js";

/**
 * @typedef {{ name: string, landed: number | null, attempts: number | null }} Tried
 * @typedef {{ date: string, sport: string | null, spot: string | null, minutes: number | null, notes: string | null, tricks: Tried[] }} Session
 * @typedef {{ week: string, landed: number, attempts: number, rate: number | null }} Week
 * @typedef {{ name: string, rate: number | null, trend: string | null, firstLandedOn: string | null, lastRiddenOn: string | null, weeks: Week[] }} Figures
 * @typedef {{ sessions: number, days: number, minutes: number }} Totals
 * @typedef {{ results: Session[], nextCursor: string | null, totals: Totals, trick?: Figures }} Diary
 * @typedef {(cursor: string) => Promise<Diary>} LoadPage
 */

const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
/** With more weeks than this, their labels would not fit on a phone. */
const MAX_LABELLED_WEEKS = 8;
/** @type {Record<string, string>} */
const TREND_LABELS = { improving: "Improving", steady: "Steady", declining: "Declining" };

/**
 * A date in a result is a day on the calendar, so it must not shift with the viewer's time zone.
 * @type {(date: string, parts: Intl.DateTimeFormatOptions) => string}
 */
const formatDate = (date, parts) =>
  new Date(date).toLocaleDateString("en", { ...parts, timeZone: "UTC" });

/** @param {string} date */
const shortDate = (date) => formatDate(date, { month: "short", day: "numeric" });

/** @param {string} date A day, or else a month, a year or "earlier". */
const anyDate = (date) =>
  date.length === "2026-07-31".length ? formatDate(date, { dateStyle: "medium" }) : date;

/** @param {number} rate */
const percent = (rate) => `${Math.round(rate * 100)}%`;

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} minutes */
const duration = (minutes) =>
  minutes < 120 ? `${minutes} min` : `${(Math.round(minutes / 6) / 10).toLocaleString("en")} h`;

/** @param {Session} session */
const monthOf = (session) => session.date.slice(0, "2026-07".length);

/**
 * @param {Diary} diary
 * @param {LoadPage | undefined} loadPage It is absent where the host calls no tools.
 */
export function showDiary(diary, loadPage) {
  const { trick, totals } = diary;
  const trend = trick?.trend;
  const summary = [
    counted(totals.sessions, "session"),
    totals.days !== totals.sessions && counted(totals.days, "day"),
    totals.minutes > 0 && duration(totals.minutes),
  ];
  show(
    element(
      "header",
      "",
      element("h1", "", titled(trick?.name ?? "Sessions", summary.filter(Boolean).join(" · "))),
      trend && element("span", `badge ${trend}`, TREND_LABELS[trend]),
    ),
    trick && consistency(trick),
    diary.results.length > 0 ? calendar(diary, loadPage) : element("p", "quiet", "No sessions."),
  );
}

/** @param {Figures} trick */
function consistency({ rate, firstLandedOn, lastRiddenOn, weeks }) {
  /** @type {(label: string, value: string) => HTMLElement} */
  const figure = (label, value) =>
    element("div", "", element("dt", "quiet", label), element("dd", "", value));
  const figures = element(
    "dl",
    "figures",
    figure("Landed", rate === null ? "Not counted" : percent(rate)),
    figure("First landed", firstLandedOn ? anyDate(firstLandedOn) : "Not yet"),
    figure("Last ridden", lastRiddenOn ? anyDate(lastRiddenOn) : "Not yet"),
  );
  const hasRates = weeks.some((week) => week.rate !== null);
  return element("section", "card padded", figures, hasRates && weekChart(weeks));
}

/** @param {Week[]} weeks */
function weekChart(weeks) {
  const isCrowded = weeks.length > MAX_LABELLED_WEEKS;
  const bars = weeks.map(({ week, landed, attempts, rate }) => {
    const result = rate === null ? `${landed} landed` : `${percent(rate)} of ${attempts} attempts`;
    const description = `Week of ${shortDate(week)}: ${result}`;
    const bar = element("span", rate === null ? "bar uncounted" : "bar");
    bar.style.height = percent(rate ?? 0);
    const value = !isCrowded && element("span", "value", rate === null ? "–" : percent(rate));
    const drawing = element("span", "column", value, bar);
    drawing.ariaHidden = "true";
    const item = element("li", "", drawing, element("span", "unseen", description));
    return Object.assign(item, { title: description });
  });

  const [first, last] = [weeks[0], weeks[weeks.length - 1]];
  const labelled = isCrowded ? [first, last] : weeks;
  const labels = labelled.map(({ week }) => element("span", "", shortDate(week)));
  const axis = element("div", "axis quiet", ...labels);
  axis.ariaHidden = "true";
  return element(
    "figure",
    isCrowded ? "crowded" : "",
    element("figcaption", "quiet", "Share of attempts landed, in each week ridden"),
    element("ol", "chart", ...bars),
    axis,
  );
}

/**
 * Shows one month at a time, and passes over those with no session.
 * @param {Diary} diary
 * @param {LoadPage | undefined} loadPage
 */
function calendar(diary, loadPage) {
  const sessions = [...diary.results];
  let cursor = diary.nextCursor;
  let shown = 0;
  let isLoading = false;

  const months = () => [...new Set(sessions.map(monthOf))];
  const mayBePartial = () => cursor !== null && shown >= months().length - 1;
  const title = Object.assign(element("h2", "name"), { ariaLive: "polite" });
  const earlier = Object.assign(element("button", "", "‹"), { ariaLabel: "Earlier month" });
  const later = Object.assign(element("button", "", "›"), { ariaLabel: "Later month" });
  const alert = problem();
  const body = element("div", "month");

  const paint = () => {
    const month = months()[shown];
    const inMonth = sessions.filter((session) => monthOf(session) === month);
    title.textContent = formatDate(month, { month: "long", year: "numeric" });
    // Not `disabled`, which would drop the keyboard's focus.
    earlier.ariaDisabled = shown < months().length - 1 ? null : "true";
    later.ariaDisabled = shown > 0 ? null : "true";
    body.replaceChildren(monthGrid(month, inMonth), element("ul", "", ...inMonth.map(sessionRow)));
    if (mayBePartial()) body.append(element("p", "quiet", "Earlier sessions are not shown."));
  };

  /** @param {number} position Among the months, newest first. */
  const goTo = async (position) => {
    if (isLoading || !months()[position]) return;
    shown = position;
    isLoading = true;
    alert.textContent = "";
    paint();
    try {
      while (loadPage && cursor && mayBePartial()) {
        const page = await loadPage(cursor);
        sessions.push(...page.results);
        cursor = page.nextCursor;
        paint();
      }
    } catch (error) {
      alert.textContent = messageOf(error);
    }
    isLoading = false;
  };
  earlier.onclick = () => goTo(shown + 1);
  later.onclick = () => goTo(shown - 1);
  goTo(0);

  const heading = element("div", "month-heading", title, earlier, later);
  return element("section", "card padded", heading, alert, body);
}

/** @type {(month: string, sessions: Session[]) => HTMLElement} */
function monthGrid(month, sessions) {
  const first = new Date(month);
  const daysBeforeFirst = (first.getUTCDay() + 6) % 7;
  const last = new Date(Date.UTC(first.getUTCFullYear(), first.getUTCMonth() + 1, 0));

  const cells = Array.from({ length: daysBeforeFirst }, () => element("td", ""));
  for (let day = 1; day <= last.getUTCDate(); day++) {
    const date = `${month}-${String(day).padStart(2, "0")}`;
    const count = sessions.filter((session) => session.date === date).length;
    const mark = element("span", count ? "day ridden" : "day", String(day));
    const forReader = count > 0 && element("span", "unseen", `, ${counted(count, "session")}`);
    cells.push(element("td", "", mark, forReader));
  }
  const rows = [element("tr", "", ...WEEKDAYS.map((name) => element("th", "quiet", name)))];
  while (cells.length > 0) rows.push(element("tr", "", ...cells.splice(0, WEEKDAYS.length)));
  return element("table", "", ...rows);
}

/** @param {Session} session */
function sessionRow({ date, sport, spot, minutes, notes, tricks }) {
  /** @param {Tried} tried */
  const result = ({ name, landed, attempts }) => {
    if (attempts) return `${name} ${landed}/${attempts}`;
    return landed ? `${name} ×${landed}` : name;
  };
  const heading = [spot ?? sport ?? "Session", minutes && duration(minutes)];
  const detail = [tricks.map(result).join(", "), notes];
  return element(
    "li",
    "session",
    element("span", "badge", shortDate(date)),
    titled(heading.filter(Boolean).join(" · "), detail.filter(Boolean).join(" · ")),
  );
}
