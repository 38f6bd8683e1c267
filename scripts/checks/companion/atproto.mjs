// Runs Bluesky's own PDS, AppView and PLC directory until it is killed.
// Usage: node atproto.mjs PREFIX PDS_PORT APPVIEW_PORT, where PREFIX has @atproto/dev-env.

import { pathToFileURL } from "node:url";

const [prefix, pdsPort, appViewPort] = process.argv.slice(2);
const devEnv = pathToFileURL(`${prefix}/node_modules/@atproto/dev-env/dist/index.js`);
const { TestNetwork } = await import(devEnv.href);

await TestNetwork.create({
  dbPostgresSchema: "check",
  pds: { port: Number(pdsPort) },
  // Pictures' addresses start with this.
  bsky: { port: Number(appViewPort), publicUrl: `http://localhost:${appViewPort}` },
});
console.log("the network is ready");
