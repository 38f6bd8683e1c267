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
