//! A TCP proxy in front of a test's own database, which the test can freeze or cut.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    sync::watch,
};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Open,
    /// Freezes once a client has sent these bytes, which are let through.
    OpenUntil(&'static str),
    Frozen,
    Cut,
}

pub struct Proxy {
    port: u16,
    state: watch::Sender<State>,
    bytes: Arc<AtomicUsize>,
}

impl Proxy {
    pub async fn to(upstream: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy = Self {
            port: listener.local_addr().unwrap().port(),
            state: watch::Sender::new(State::Open),
            bytes: Arc::default(),
        };
        let state = proxy.state.clone();
        let bytes = proxy.bytes.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let server = TcpStream::connect(("127.0.0.1", upstream)).await.unwrap();
                let ((from_client, to_client), (from_server, to_server)) =
                    (client.into_split(), server.into_split());
                let (state, mut cut) = (state.clone(), state.subscribe());
                let bytes = bytes.clone();
                tokio::spawn(async move {
                    tokio::select! {
                        _ = pump(from_client, to_server, &state, &bytes) => {}
                        _ = pump(from_server, to_client, &state, &bytes) => {}
                        _ = cut.wait_for(|state| *state == State::Cut) => {}
                    }
                });
            }
        });
        proxy
    }

    pub fn mongodb_uri(&self) -> String {
        format!("mongodb://127.0.0.1:{}/?directConnection=true", self.port)
    }

    /// How much has passed so far, in both directions.
    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    pub fn open(&self) {
        self.state.send_replace(State::Open);
    }

    pub fn freeze(&self) {
        self.state.send_replace(State::Frozen);
    }

    pub fn freeze_after(&self, bytes: &'static str) {
        self.state.send_replace(State::OpenUntil(bytes));
    }

    pub async fn frozen(&self) {
        self.state.subscribe().wait_for(|state| *state == State::Frozen).await.unwrap();
    }

    pub fn cut(&self) {
        self.state.send_replace(State::Cut);
    }
}

async fn pump(
    mut from: OwnedReadHalf,
    mut to: OwnedWriteHalf,
    state: &watch::Sender<State>,
    bytes: &AtomicUsize,
) -> Option<()> {
    let mut buffer = vec![0; 64 * 1024];
    loop {
        let length = from.read(&mut buffer).await.ok().filter(|length| *length > 0)?;
        let now = *state
            .subscribe()
            .wait_for(|it| matches!(it, State::Open | State::OpenUntil(_)))
            .await
            .ok()?;
        if matches!(now, State::OpenUntil(bytes) if String::from_utf8_lossy(&buffer[..length]).contains(bytes))
        {
            state.send_replace(State::Frozen);
        }
        bytes.fetch_add(length, Ordering::Relaxed);
        to.write_all(&buffer[..length]).await.ok()?;
    }
}
