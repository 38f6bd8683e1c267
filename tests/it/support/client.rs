//! Plain JSON-RPC over HTTP. Every tool result that passes through is checked against the rules
//! for all results, and against the tool's own output schema.

use std::{collections::HashMap, sync::OnceLock};

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::{Value, eventually, json, schema};

#[derive(Clone)]
pub struct Client {
    url: String,
    http: reqwest::Client,
    headers: HeaderMap,
    modern: bool,
}

static OUTPUT_SCHEMAS: OnceLock<HashMap<String, Value>> = OnceLock::new();

impl Client {
    pub fn new(url: &str) -> Self {
        // Plain HTTP needs no certificates, and reading the system's is slow.
        let http = reqwest::Client::builder().tls_certs_only([]).no_proxy().build().unwrap();
        let client = Self { url: url.into(), http, headers: HeaderMap::new(), modern: false };
        client.with("accept", "application/json, text/event-stream")
    }

    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        let value = HeaderValue::from_bytes(value.as_bytes()).unwrap();
        client.headers.insert(HeaderName::try_from(name).unwrap(), value);
        client
    }

    /// Speaks 2026-07-28, where the default is a client that has been through `initialize`.
    pub fn modern(&self) -> Self {
        Self { modern: true, ..self.with("mcp-protocol-version", "2026-07-28") }
    }

    pub fn post(&self) -> reqwest::RequestBuilder {
        self.http.post(&self.url).headers(self.headers.clone())
    }

    /// A request to a path under `/mcp`.
    pub fn below(&self, method: reqwest::Method, path: &str) -> reqwest::RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url)).headers(self.headers.clone())
    }

    pub fn request(&self, method: &str, mut params: Value) -> reqwest::RequestBuilder {
        let mut request = self.post();
        if self.modern {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
            request = request.header("mcp-method", method);
            if let Some(name) = params["name"].as_str().or(params["uri"].as_str()) {
                request = request.header("mcp-name", name);
            }
        }
        request.json(&json!({ "jsonrpc": "2.0", "id": fastrand::u32(..), "method": method, "params": params }))
    }

    pub async fn send(&self, method: &str, params: Value) -> reqwest::Response {
        self.request(method, params).send().await.unwrap()
    }

    /// The whole JSON-RPC response.
    pub async fn rpc(&self, method: &str, params: Value) -> Value {
        self.send(method, params).await.json().await.unwrap()
    }

    pub async fn tools(&self) -> Vec<Value> {
        self.rpc("tools/list", json!({})).await["result"]["tools"].as_array().unwrap().clone()
    }

    /// The result, or the error. `None` if the connection failed.
    pub async fn attempt(&self, tool: &str, arguments: &Value) -> Option<Result<Value, Value>> {
        let request = self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        let response: Value = request.send().await.ok()?.json().await.ok()?;
        let result = response.get("result").unwrap_or_else(|| panic!("{tool} got {response}"));
        let text: Value =
            serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        if result["isError"] == true {
            assert!(result.get("structuredContent").is_none());
            assert!(text["error"].is_string() && text["code"].is_string(), "{text}");
            let offers_candidates = text["code"] == "not_found" || text["code"] == "ambiguous";
            assert_eq!(text["candidates"].is_array(), offers_candidates, "{text}");
            return Some(Err(text));
        }
        assert_eq!(result["structuredContent"], text);
        if let Some(Err(fault)) =
            self.output_schema(tool).await.map(|schema| schema::validate(schema, &text))
        {
            panic!("{tool} broke its output schema: {fault} in {text}");
        }
        Some(Ok(text))
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        let outcome = self.attempt(tool, &arguments).await.expect("the connection failed");
        outcome.unwrap_or_else(|error| panic!("{tool} {arguments} failed: {error}"))
    }

    /// Repeats the call for as long as the error says to, as a well-behaved host does.
    pub async fn call_until_settled(&self, tool: &str, arguments: &Value) -> Value {
        eventually(tool, async || match self.attempt(tool, arguments).await? {
            Err(error) if error["code"] == "unavailable" || error["code"] == "outcome_unknown" => {
                None
            }
            settled => Some(settled.unwrap()),
        })
        .await
    }

    /// The error of a call that must fail with `code`.
    pub async fn fail(&self, code: &str, tool: &str, arguments: Value) -> Value {
        match self.attempt(tool, &arguments).await.expect("the connection failed") {
            Err(error) if error["code"] == code => error,
            other => panic!("{tool} {arguments:.300} should be {code}, and was {other:?}"),
        }
    }

    /// Each list as "Name: Trick (status), …", for comparing at a glance. To Do is left unsaid.
    pub async fn book(&self) -> Vec<String> {
        let trick = |trick: &Value| match (
            trick["name"].as_str().unwrap(),
            trick["status"].as_str().unwrap(),
        ) {
            (name, "To Do") => name.to_owned(),
            (name, status) => format!("{name} ({status})"),
        };
        let list = |list: &Value| {
            let tricks: Vec<_> = list["tricks"].as_array().unwrap().iter().map(trick).collect();
            format!("{}: {}", list["name"].as_str().unwrap(), tricks.join(", "))
        };
        self.call("get_user_tricklists", json!({})).await["lists"]
            .as_array()
            .unwrap()
            .iter()
            .map(list)
            .collect()
    }

    /// `None` only if this connection is narrowed and no full listing has been seen yet.
    async fn output_schema(&self, tool: &str) -> Option<&'static Value> {
        if OUTPUT_SCHEMAS.get().is_none() {
            let listing: Value =
                self.request("tools/list", json!({})).send().await.ok()?.json().await.ok()?;
            let tools = listing["result"]["tools"].as_array().filter(|tools| tools.len() >= 25)?;
            let name_and_schema = |tool: &Value| {
                (tool["name"].as_str().unwrap().into(), tool["outputSchema"].clone())
            };
            OUTPUT_SCHEMAS.get_or_init(|| tools.iter().map(name_and_schema).collect());
        }
        OUTPUT_SCHEMAS.get()?.get(tool)
    }
}
