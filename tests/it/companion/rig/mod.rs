//! A service, a scripted model, and the companion's processes between them. All are on loopback.

pub mod bluesky;
mod bot_api;
mod cloud_api;
mod form;
mod model;
mod peer;
mod relay;
mod senses;

use std::{
    fs,
    process::Stdio,
    sync::{Arc, Weak},
};

use tokio::{io::AsyncWriteExt, net::TcpListener, process::Child};

pub use bot_api::{BotApi, LONE_SURROGATE, SentMedium, TOKEN};
pub use cloud_api::{
    CloudApi, DAY_SECONDS, VERIFY_TOKEN, delivery, phone_number, text_content, user_id,
};
pub use model::{
    Answer, Model, Window, calls, context, prompt_tokens, result_of, said, says, system_prompt,
    tool_names,
};
pub use peer::{ChannelPeer, Trap};
pub use relay::{Hold, Relay};
pub use senses::{SenseApi, picture, voice_note, words_in};

use crate::support::{Ran, Server, Value, World, column, eventually, json};

pub struct Rig {
    pub world: World,
    pub server: Server,
    pub model: Model,
}

/// A companion process. It is killed when dropped.
pub struct Running {
    process: Child,
    output: tempfile::TempDir,
    lifetime: Arc<()>,
}

impl Rig {
    pub async fn new() -> Self {
        Self::with(&[]).await
    }

    pub async fn with(settings: &[(&str, &str)]) -> Self {
        let world = World::sqlite().await;
        Self { server: world.server_with(settings).await, model: Model::start().await, world }
    }

    pub async fn start(
        &self,
        arguments: &[&str],
        input: &str,
        settings: &[(&str, &str)],
    ) -> Running {
        let mut command = self.world.command(&[("MCP_URL", &self.server.url)]);
        command.envs(self.model.settings()).envs(settings.iter().copied()).args(arguments);
        Running::start(command, input).await
    }

    /// Ana's side of a conversation that must end well.
    pub async fn chat(&self, input: &str, settings: &[(&str, &str)]) -> Ran {
        let ran = self.start(&["chat", "--user", "ana"], input, settings).await.finish().await;
        assert!(ran.ok, "{}{}", ran.stdout, ran.stderr);
        ran
    }

    /// A Telegram bot for these people.
    pub async fn bot(&self, api: &BotApi, people: &str, more: &[(&str, &str)]) -> Running {
        let settings = [
            ("TELEGRAM_API_URL", api.url.as_str()),
            ("TELEGRAM_BOT_TOKEN", TOKEN),
            ("TELEGRAM_ALLOWED_USERS", people),
        ];
        self.start(&["telegram"], "", &[&settings, more].concat()).await
    }

    pub async fn facts(&self, rider: &str) -> Vec<String> {
        let recalled = self.server.rider(rider).call("recall_user_info", json!({})).await;
        column(&recalled["facts"], "text").into_iter().map(String::from).collect()
    }

    pub async fn interactions(&self, rider: &str) -> Value {
        let (client, uri) = (self.server.rider(rider), "trickbook://rider/profile");
        let read = client.rpc("resources/read", json!({ "uri": uri })).await;
        let profile = read["result"]["contents"][0]["text"].as_str().unwrap();
        serde_json::from_str::<Value>(profile).unwrap()["interactionCount"].clone()
    }

    /// Writes a file, and returns its path.
    pub fn file(&self, name: &str, content: impl ToString) -> String {
        let path = self.world.folder.path().join(name);
        fs::write(&path, content.to_string()).unwrap();
        path.display().to_string()
    }

    pub fn mcp_json(&self, servers: Value) -> String {
        self.file(".mcp.json", json!({ "mcpServers": servers }))
    }
}

impl Running {
    pub async fn start(command: std::process::Command, input: &str) -> Self {
        let output = tempfile::tempdir().unwrap();
        let file = |name| fs::File::create(output.path().join(name)).unwrap();
        let mut command = tokio::process::Command::from(command);
        command.stdin(Stdio::piped()).stdout(file("out")).stderr(file("err"));
        let mut process = command.kill_on_drop(true).spawn().unwrap();
        // One that refuses to start may be gone already.
        let _ = process.stdin.take().unwrap().write_all(input.as_bytes()).await;
        Self { process, output, lifetime: Arc::default() }
    }

    pub async fn finish(mut self) -> Ran {
        let status =
            eventually("the companion to end", async || self.process.try_wait().unwrap()).await;
        let read = |name| fs::read_to_string(self.output.path().join(name)).unwrap();
        Ran { ok: status.success(), stdout: read("out"), stderr: read("err") }
    }

    pub fn has_logged(&self, words: &str) -> bool {
        fs::read_to_string(self.output.path().join("err")).unwrap().contains(words)
    }

    /// The value of a field of its log, once it has logged one.
    pub async fn logged_value(&self, field: &str) -> String {
        let find = async || {
            let log = fs::read_to_string(self.output.path().join("err")).unwrap();
            let has_ended = log.lines().any(|line| line.starts_with("error: "));
            assert!(!has_ended && !log.contains("panicked"), "{log}");
            let mut lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            lines.find_map(|line| line[field].as_str().map(String::from))
        };
        eventually(field, find).await
    }

    pub async fn admin_page(&self, path: &str) -> (u16, String) {
        let url = self.logged_value("admin_url").await + path;
        let response = http().get(url).send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    }

    pub async fn until_page_has(&self, path: &str, words: &str) {
        eventually(words, async || self.admin_page(path).await.1.contains(words).then_some(()))
            .await;
    }

    /// It ends as the process is killed, after which its ports may be another test's.
    pub fn lifetime(&self) -> Weak<()> {
        Arc::downgrade(&self.lifetime)
    }

    pub fn signal(&self, name: &str) {
        let id = self.process.id().unwrap().to_string();
        assert!(
            std::process::Command::new("kill").args(["-s", name, &id]).status().unwrap().success()
        );
    }

    pub async fn until_logged(&self, words: &str) {
        eventually(words, async || self.has_logged(words).then_some(())).await;
    }

    pub async fn kill(mut self) -> Ran {
        self.lifetime = Arc::default();
        self.process.start_kill().unwrap();
        self.finish().await
    }

    /// Standard error of a process that must refuse to start.
    pub async fn refusal(self) -> String {
        let ran = self.finish().await;
        assert!(!ran.ok, "it ran: {}", ran.stdout);
        ran.stderr
    }
}

/// A client for loopback.
pub fn http() -> reqwest::Client {
    reqwest::Client::builder().tls_certs_only([]).no_proxy().build().unwrap()
}

/// Returns its address.
pub async fn serve(router: axum::Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    address
}

/// A port that refuses connections, and that nothing else can take while the socket is held.
pub fn closed_port() -> (tokio::net::TcpSocket, u16) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let port = socket.local_addr().unwrap().port();
    (socket, port)
}

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in {text}");
}

#[track_caller]
pub fn assert_lacks(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(!text.contains(part), "{part:?} is in {text}");
}
