//! A running server process. It is killed when dropped.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, ExitStatus, Stdio},
    sync::{Arc, Mutex},
};

use super::{Client, Value, eventually};

pub struct Server {
    /// Of `/mcp`.
    pub url: String,
    pub admin_url: String,
    process: Child,
    log: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// Returns once it listens, which may be before it is ready.
    pub async fn spawn(mut command: Command) -> Self {
        let mut process = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let log = Arc::<Mutex<Vec<_>>>::default();
        let (lines, sink) = (BufReader::new(process.stderr.take().unwrap()).lines(), log.clone());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).for_each(|it| sink.lock().unwrap().push(it))
        });
        let mut server = Self { url: String::new(), admin_url: String::new(), process, log };
        let listening = server.until_logged("listening").await;
        server.url = listening["url"].as_str().unwrap().into();
        server.admin_url = listening["admin_url"].as_str().unwrap().into();
        server
    }

    pub async fn ready(mut self) -> Self {
        self.until_logged("ready").await;
        self
    }

    /// The first log line with this message.
    pub async fn until_logged(&mut self, message: &str) -> Value {
        eventually(message, async || {
            let found = self.log_lines().into_iter().find(|line| line["message"] == message);
            let ended = found.is_none() && self.process.try_wait().unwrap().is_some();
            assert!(!ended, "the server ended:\n{}", self.log());
            found
        })
        .await
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().join("\n")
    }

    pub fn log_lines(&self) -> Vec<Value> {
        self.log.lock().unwrap().iter().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    pub fn nobody(&self) -> Client {
        Client::new(&self.url)
    }

    pub fn rider(&self, id: &str) -> Client {
        self.nobody().with("x-user-id", id)
    }

    /// The address of another path on the main port.
    pub fn at(&self, path: &str) -> String {
        self.url.replace("/mcp", path)
    }

    pub async fn connect(&self) -> tokio::net::TcpStream {
        tokio::net::TcpStream::connect(self.at("").trim_start_matches("http://")).await.unwrap()
    }

    pub async fn get(&self, path: &str) -> (u16, Value) {
        let response = reqwest::get(self.at(path)).await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap_or_default())
    }

    /// One sample, named as in the text format: `name{label="value"}`.
    pub async fn metric(&self, series: &str) -> Option<f64> {
        let page = reqwest::get(format!("{}/metrics", self.admin_url))
            .await
            .unwrap()
            .text()
            .await
            .unwrap();
        page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn terminate(&self) {
        self.signal("TERM");
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub async fn exit(&mut self) -> ExitStatus {
        eventually("the server to exit", async || self.process.try_wait().unwrap()).await
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        if std::thread::panicking() {
            let log = self.log.lock().unwrap();
            eprintln!(
                "the server's last lines:\n{}",
                log[log.len().saturating_sub(8)..].join("\n")
            );
        }
    }
}
