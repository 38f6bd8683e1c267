// Runs in the browser: the host's side of MCP Apps, on the Apps SDK's own bridge.

import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

// What the specification tells a host to apply when a view declares no domains.
const POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; " +
  "img-src 'self' data:; media-src 'self' data:; connect-src 'none'";

window.showView = async ({ html, args, result, capabilities, context }) => {
  const frame = document.createElement("iframe");
  Object.assign(frame, { sandbox: "allow-scripts", csp: POLICY, title: "TrickBook" });
  frame.style = "display: block; width: 100%; border: 0";
  document.body.style.margin = 0;
  document.body.append(frame);

  const info = { name: "test host", version: "1" };
  const bridge = (window.bridge = new AppBridge(null, info, capabilities, {
    hostContext: context,
  }));
  bridge.oncalltool = (call) => window.callServer(call);
  bridge.onupdatemodelcontext = async (update) => {
    window.modelContext = update;
    return {};
  };
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  await initialized;
  await bridge.sendToolInput({ arguments: args });
  await bridge.sendToolResult(result);
};
