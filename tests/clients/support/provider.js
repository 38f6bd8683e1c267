// A real OAuth provider on loopback, and the two parties that a host brings to a sign-in.

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

import Provider from "oidc-provider";

const SCOPES = ["trickbook:read", "trickbook:write"];

/** Any client may register, and any name signs in. A token's audience is what the client asks for. */
export async function startProvider(t) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(`http://127.0.0.1:${server.address().port}`, {
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: [crypto.randomUUID()] },
    scopes: ["openid", "offline_access", ...SCOPES],
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    ttl: { AccessToken: 600, Grant: 600, Interaction: 600, RefreshToken: 600, Session: 600 },
    pkce: { required: () => true },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: () => ({ scope: SCOPES.join(" "), accessTokenFormat: "jwt" }),
      },
    },
  });
  const answer = provider.callback();
  server.on("request", (request, response) => {
    if (!request.url.startsWith("/interaction/")) return answer(request, response);
    consent(provider, request, response).catch((error) => response.destroy(error));
  });
  return provider;
}

/** Stands for the provider's sign-in page. The query holds what the rider would fill in. */
async function consent(provider, request, response) {
  const form = new URL(request.url, provider.issuer).searchParams;
  const accountId = form.get("rider");
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  grant.addResourceScope(params.resource, params.scope);
  if (form.has("refuse")) grant.rejectResourceScope(params.resource, form.get("refuse"));
  const outcome = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, outcome);
}

// Never fetched: the rider's browser stops when it is sent here.
const CALLBACK = "http://127.0.0.1/callback";

/** Follows redirects as the rider's browser would, and gives the callback's query. */
export async function signIn(authorizationUrl, form) {
  const cookies = new Map();
  let url = authorizationUrl;
  while (!url.href.startsWith(CALLBACK)) {
    if (url.pathname.startsWith("/interaction/")) url.search = new URLSearchParams(form);
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, { headers, redirect: "manual" });
    if (!response.headers.has("location")) throw new Error(await response.text());
    for (const cookie of response.headers.getSetCookie()) {
      cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    }
    url = new URL(response.headers.get("location"), url);
  }
  return url.searchParams;
}

/** The SDKs' OAuthClientProvider. It starts out knowing nothing of the provider or the scopes. */
export function emptyKeychain(callback = CALLBACK) {
  const saved = {};
  return {
    saved,
    redirectUrl: callback,
    clientMetadata: { redirect_uris: [callback], token_endpoint_auth_method: "none" },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
    redirectToAuthorization: (url) => void (saved.authorizationUrl = url),
  };
}
