// Times are minutes since 1970, in UTC.
const byId = (id) => document.getElementById(id);
const rowsOf = (columns) => Object.values(columns)[0].map((_, row) => Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[row]])));
const [flights, hours] = [rowsOf(board.flights), rowsOf(board.outlook)];
const HOURS = 24;
const FIRST_ROWS = 10;
const [AXIS_START, AXIS_MINUTES] = [Math.floor(board.asOf / 60) * 60 - 240, 18 * 60];

const clocks = new Map();
function clock(minute, airport, parts = { hour: "2-digit", minute: "2-digit" }) {
  const [timeZone, key] = [board.zones[airport] ?? "UTC", JSON.stringify([board.zones[airport], parts])];
  if (!clocks.has(key)) clocks.set(key, new Intl.DateTimeFormat("en-US", { ...parts, hourCycle: "h23", timeZone }));
  return minute === null ? "" : clocks.get(key).format(minute * 60_000);
}
const dayAndClock = (minute, airport) => clock(minute, airport, { weekday: "short", hour: "2-digit", minute: "2-digit" });

for (const flight of flights) {
  flight.name = `${flight.carrier}${flight.flight_number}`;
  flight.route = `${flight.origin}–${flight.dest}`;
}

// The filters live in the address, so they outlast a reload and can be sent on.
const FILTERS = ["carrier", "airport", "search"];
const filter = (name) => byId(name).value.trim().toUpperCase();
const isOfCarrier = (row) => !filter("carrier") || row.carrier === filter("carrier");
const isAtAirport = (...airports) => !filter("airport") || airports.includes(filter("airport"));
const isSearched = (...texts) => texts.some((text) => (text ?? "").toUpperCase().replaceAll(" ", "").includes(filter("search").replaceAll(" ", "")));
const isChosen = (flight) => isOfCarrier(flight) && isAtAirport(flight.origin, flight.dest) && isSearched(flight.name, flight.tail);

function setUpFilters() {
  const saved = new URLSearchParams(location.hash.slice(1));
  const choices = { carrier: flights.map((flight) => flight.carrier), airport: flights.flatMap((flight) => [flight.origin, flight.dest]) };
  for (const [name, codes] of Object.entries(choices)) {
    byId(name).append(new Option("All", ""), ...[...new Set(codes)].sort().map((code) => new Option(code)));
  }
  for (const name of FILTERS) {
    byId(name).value = saved.get(name) ?? "";
    if (byId(name).selectedIndex < 0) byId(name).value = "";
    byId(name).oninput = refilter;
  }
}

function refilter() {
  history.replaceState(null, "", `#${new URLSearchParams(FILTERS.map((name) => [name, byId(name).value]).filter(([, value]) => value))}`);
  draw();
}

function drawLines(id, items, lineOf, header = [], count = FIRST_ROWS) {
  byId(id).replaceChildren(...(items.length ? [...header, ...items.slice(0, count).map(lineOf)] : ["None."]));
  const more = byId(`more-${id}`);
  more.hidden = items.length <= count;
  more.textContent = `Show more (${whole(items.length - count)} left)`;
  more.onclick = () => drawLines(id, items, lineOf, header, 4 * count);
}

// A phone has no pointer, so a tap shows the same words.
const explained = (id, title) => ({ title, onclick: () => (byId(`${id}-detail`).textContent = title) });

function drawOutlook(chosen) {
  const served = new Set(chosen.map((flight) => flight.origin));
  const shown = hours.filter((hour) => (filter("airport") ? isAtAirport(hour.airport) : served.has(hour.airport)));
  // A sure bad hour at a small airport matters less than a likely one at a hub.
  const risk = (own) => own.reduce((sum, hour) => sum + hour.p_bad_hour * hour.departures, 0);
  const airports = [...Map.groupBy(shown, (hour) => hour.airport)].sort(([, a], [, b]) => risk(b) - risk(a));
  drawLines("outlook", airports, ([airport, own]) => {
    const cells = Array.from({ length: HOURS }, (_, ahead) => {
      const start = (Math.floor(board.asOf / 60) + ahead) * 60;
      const hour = own.find((each) => each.hour_utc === start);
      const local = element("small", {}, `${clock(start, airport, { hour: "2-digit" })}h`);
      if (!hour) return element("div", { className: "hour quiet" }, "·", local);
      const chance = formatted(hour.p_bad_hour, "chance");
      const weather = hour.forecast_weather ? ` Forecast weather: ${hour.forecast_weather}.` : "";
      const title = `${airport}, ${dayAndClock(start, airport)}: ${chance} chance of a bad hour. Of ${hour.departures} departure(s), expect ${tenths(hour.expected_late)} late and ${tenths(hour.expected_cancelled)} cancelled.${weather}`;
      const cell = element("div", { className: "hour", ...explained("outlook", title) }, chance, local);
      if (hour.departures < board.fewestDepartures) cell.classList.add("quiet");
      else Object.assign(cell.style, { background: `rgb(184 74 0 / ${hour.p_bad_hour})`, color: hour.p_bad_hour > 0.7 ? "white" : "" });
      return cell;
    });
    const onclick = () => {
      byId("airport").value = airport;
      refilter();
    };
    return element("div", { className: "line" }, element("b", {}, element("button", { onclick }, airport)), ...cells);
  });
}

function drawFlights(waiting) {
  const range = (flight) => [flight.delay_p10_min, flight.delay_p90_min].map((delay) => clock(flight.sched_dep_utc + delay, flight.origin)).join("–");
  const why = (flight) => [flight.warning, flight.status === "unreported" && "no news of it", flight.reasons].filter(Boolean).join("; ");
  const columns = [
    { key: "name", title: "Flight", format: "name", show: (flight) => `${flight.name} ${flight.route}` },
    { key: "tail", title: "Tail", format: "name" },
    { key: "sched_dep_utc", title: "Due", format: "name", show: (flight) => dayAndClock(flight.sched_dep_utc, flight.origin) },
    { key: "delay_p50_min", title: "Should leave", show: (flight) => clock(flight.forecast_dep_utc, flight.origin) },
    { key: "delay_p90_min", title: "Range", format: "name", show: range },
    { key: "forecast_arr_utc", title: "Should arrive", show: (flight) => clock(flight.forecast_arr_utc, flight.dest) },
    { key: "p_late", title: "Late", format: "chance" },
    { key: "p_cancel", title: "Cancelled", format: "chance" },
    { key: "at_stake_min", title: "At stake", format: "whole" },
    ...("added_min" in board.flights ? [{ key: "added_min", title: "Added by the what-if", format: "whole" }] : []),
    { key: "reasons", title: "Why", format: "text", show: why },
  ];
  const weight = (flight) => ("added_min" in flight ? 1e4 * Math.abs(flight.added_min) : 0) + flight.at_stake_min;
  drawTable(byId("flights"), { columns, rows: waiting.toSorted((a, b) => weight(b) - weight(a)), pageRows: FIRST_ROWS, hasSearch: false });
}

function span(start, end) {
  const place = (minute) => (100 * (minute - AXIS_START)) / AXIS_MINUTES;
  return `left: ${place(start)}%; width: ${place(end) - place(start)}%`;
}

// Each leg is forecast by itself, so one may start before the last has ended. It then goes on a second row.
function trackOf(legs) {
  let busyUntil = 0;
  return legs.toSorted((a, b) => a.sched_dep_utc - b.sched_dep_utc).flatMap((flight) => {
    const { bars, start, end } = barsOf(flight);
    if (start < busyUntil) bars[1].classList.add("lower");
    else busyUntil = end;
    return bars;
  });
}

function barsOf(flight) {
  const start = flight.forecast_dep_utc ?? flight.sched_dep_utc;
  const end = flight.forecast_arr_utc ?? start + flight.sched_arr_utc - flight.sched_dep_utc;
  const delay = start - flight.sched_dep_utc;
  const lateness = delay > 60 ? "very-late" : delay > board.lateMin ? "late" : "punctual";
  const kind = { arrived: "flown", cancelled: "stopped", diverted: "stopped" }[flight.status] ?? lateness;
  const times = kind === "stopped" ? flight.status : `${clock(start, flight.origin)}–${clock(end, flight.dest)}`;
  const title = `${flight.name} ${flight.route}, ${flight.status}: due ${dayAndClock(flight.sched_dep_utc, flight.origin)}; ${times}. ${flight.reasons ?? ""}`;
  const bars = [
    element("div", { className: "planned", style: span(flight.sched_dep_utc, flight.sched_arr_utc) }),
    element("div", { className: `leg ${kind}`, style: span(start, end), ...explained("aircraft", title) }, `${flight.name} ${flight.route}\n${times}`),
  ];
  return { bars, start, end };
}

function drawAircraft(chosen) {
  const aircraftOf = (flight) => `${flight.carrier} ${flight.tail}`;
  const isInView = (flight) => flight.tail && flight.sched_dep_utc < AXIS_START + AXIS_MINUTES;
  const legs = Map.groupBy(flights.filter(isInView), aircraftOf);
  const stake = (own) => Math.max(...own.map((flight) => flight.at_stake_min ?? 0));
  const aircraft = [...Map.groupBy(chosen.filter(isInView), aircraftOf)].sort(([, a], [, b]) => stake(b) - stake(a));
  const ticks = Array.from({ length: AXIS_MINUTES / 60 }, (_, hour) => AXIS_START + 60 * hour).map((start) =>
    element("div", { className: "tick", style: span(start, start + 60) }, clock(start, filter("airport"))),
  );
  const line = (className, label, children) => element("div", { className }, element("b", {}, label), element("div", { className: "track" }, ...children));
  const now = () => element("div", { className: "now", style: span(board.asOf, board.asOf) });
  const axis = line("line axis", filter("airport") ? `${filter("airport")} time` : "UTC", ticks);
  drawLines("aircraft", aircraft, ([name]) => line("line", name, [now(), ...trackOf(legs.get(name))]), [axis]);
}

function drawLists() {
  const list = (id, rows, columns) => drawTable(byId(id), { rows, columns, pageRows: FIRST_ROWS, hasSearch: false });
  const text = (key, title, show) => ({ key, title, format: "text", show });
  if (board.changes) {
    const rows = board.changes.map((change) => ({ ...change, name: `${change.carrier}${change.flight_number}` }));
    list("changes", rows.filter(isChosen), [text("name", "Flight", (row) => `${row.name} ${row.origin}–${row.dest}`), text("text", "Change")]);
  }
  if (board.swaps) {
    const rows = rowsOf(board.swaps).filter((row) => isOfCarrier(row) && isAtAirport(row.airport) && isSearched(row.swap, row.tail, row.other_tail));
    list("swaps", rows, [
      text("swap", "Flights", (row) => row.swap.replaceAll(/:\w+/g, "").replace("=", " and ")),
      text("airport", "At"),
      text("sched_dep_utc", "Due", (row) => `${clock(row.sched_dep_utc, row.airport)} and ${clock(row.other_sched_dep_utc, row.airport)}`),
      text("tail", "Tails", (row) => `${row.tail} and ${row.other_tail}`),
      text("aircraft_type", "Type", (row) => row.aircraft_type ?? "guessed from the tails"),
      { key: "saved_min", title: "Minutes saved", format: "whole" },
    ]);
  }
  if (board.misses) {
    const rows = rowsOf(board.misses).filter((row) => isOfCarrier(row) && isAtAirport(row.airport) && isSearched(row.flight, row.next_flight));
    list("misses", rows, [
      text("flight", "Flight", (row) => [row.flight, row.next_flight].filter(Boolean).join(" to ") || "None"),
      text("kind", "Limit"),
      text("airport", "At"),
      text("limit_utc", "By", (row) => dayAndClock(row.limit_utc, row.airport)),
      { key: "p_miss", title: "Chance of missing it", format: "chance" },
      text("label", "Note", (row) => [row.label, row.note].filter(Boolean).join("; ")),
    ]);
  }
}

function draw() {
  const chosen = flights.filter(isChosen);
  const waiting = chosen.filter((flight) => flight.p_late !== null);
  const expected = (name) => whole(waiting.reduce((sum, flight) => sum + flight[name], 0));
  const local = filter("airport") ? `At ${clock(board.asOf, filter("airport"))} in ${filter("airport")}, ` : "";
  byId("summary").textContent = `${local}${whole(waiting.length)} flight(s) are due to leave within ${HOURS} hours. Expect about ${expected("p_late")} to be late, and ${expected("p_cancel")} to be cancelled.`;
  drawOutlook(chosen);
  drawFlights(waiting);
  drawAircraft(chosen);
  drawLists();
}

setUpFilters();
draw();
if (board.everyMin) {
  const age = (Date.now() / 1000 - board.madeAt) / 60;
  byId("stale").hidden = age < 2 * board.everyMin + 1;
  byId("stale").textContent = `This board has not been renewed for ${whole(age)} minutes.`;
  setTimeout(() => location.reload(), 60_000 * Math.min(board.everyMin, 1));
}
document.body.dataset.drawn = flights.length;
