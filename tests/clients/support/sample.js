import { call } from "./clients.js";

/** A rider part of the way to a 360 flip. */
export async function fillSampleBook(client) {
  const sport = "skateboarding";
  const flatground = ["Ollie", "Pop Shove-it", "Kickflip", "Heelflip", "360 Flip"];
  await call(client, "create_tricklist", { title: "Flatground", tricks: flatground, sport });
  const ramp = { title: "Mini ramp", tricks: ["Drop In", "Rock to Fakie"], is_public: true };
  await call(client, "create_tricklist", { ...ramp, sport });
  for (const trick_name of ["Ollie", "Pop Shove-it", "Drop In"]) {
    await call(client, "update_trick_status", { trick_name, status: "Complete" });
  }
  const notes = "Flick off the corner of the nose";
  await call(client, "update_trick_status", { trick_name: "Kickflip", status: "Learning", notes });
}

/** Seven weeks in which a heelflip comes together. */
export async function fillSampleDiary(client) {
  const landings = {
    "2026-05-26": 0,
    "2026-06-02": 1,
    "2026-06-11": 3,
    "2026-06-20": 2,
    "2026-06-25": 6,
    "2026-07-01": 7,
    "2026-07-04": 9,
    "2026-07-09": 12,
  };
  for (const [date, landed] of Object.entries(landings)) {
    const tricks = [{ name: "Heelflip", landed, attempts: 20 }];
    await call(client, "log_session", { date, spot: "Burnside", minutes: 75, tricks });
  }
}
