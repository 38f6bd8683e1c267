//! Tokens and links, made as an operator, a rider and a bot would make them.

use reqwest::Method;

use super::{Client, Server, Value, World, eventually, json};

pub const TOKEN_MODE: (&str, &str) = ("MCP_AUTH", "token");

impl World {
    /// Runs `token issue` with these arguments.
    pub async fn token(&self, arguments: &[&str]) -> String {
        self.run_ok(&[&["token", "issue"], arguments].concat()).await.trim_end().to_owned()
    }

    pub async fn link_code(&self, account: &str) -> String {
        self.run_ok(&["rider", "link", account]).await.trim_end().to_owned()
    }
}

impl Server {
    pub fn bearer(&self, token: &str) -> Client {
        self.nobody().with("authorization", &format!("Bearer {token}"))
    }

    /// A bot's client for one of its people.
    pub fn chat(&self, service_token: &str, rider: &str) -> Client {
        self.bearer(service_token).with("x-user-id", rider)
    }
}

impl Client {
    /// The status of a request that needs no rider.
    pub async fn status(&self) -> u16 {
        self.send("ping", json!({})).await.status().as_u16()
    }

    pub async fn until_status(&self, wanted: u16) {
        eventually(&format!("status {wanted}"), async || {
            (self.status().await == wanted).then_some(())
        })
        .await;
    }

    /// The status and the body of a request to a path under `/mcp`. `Null` sends no body.
    pub async fn route(&self, method: Method, path: &str, body: Value) -> (u16, Value) {
        let mut request = self.below(method, path);
        if !body.is_null() {
            request = request.json(&body);
        }
        let response = request.send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap())
    }

    /// A code for this client's own account.
    pub async fn new_code(&self) -> String {
        let (status, made) = self.route(Method::POST, "/links/codes", Value::Null).await;
        assert_eq!(status, 200, "{made}");
        made["code"].as_str().unwrap().to_owned()
    }

    /// The status of a confirmed attempt to link this client's chat.
    pub async fn try_link(&self, code: &str) -> u16 {
        self.route(Method::POST, "/chat-link", json!({ "code": code, "confirm": true })).await.0
    }

    pub async fn link(&self, code: &str) {
        assert_eq!(self.try_link(code).await, 200);
    }

    pub async fn add_list(&self, title: &str) {
        self.call("create_tricklist", json!({ "title": title })).await;
    }
}
