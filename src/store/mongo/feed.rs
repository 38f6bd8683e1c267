//! Changes to the watched collections, from a change stream that another replica may read for us.
//!
//! While all is quiet, the stream waits on the server, which costs little traffic and reports a
//! change at once. But a waiting stream wakes mongod for every write to any collection. So while
//! this process is writing, or changes keep coming, the stream is polled instead.

use std::time::{Duration, Instant};

use bson::{Document, doc};
use mongodb::change_stream::ChangeStream;

use super::{
    Mongo,
    shared_stream::{ChangeRange, SharedStream, StreamPosition},
    with_timeout,
};
use crate::{
    domain::Result,
    store::{
        change::{ChangedDocument, FeedEvent},
        error::BackendError,
        fields::Fields,
        schema::Schema,
    },
};

const MAX_CHANGES_PER_POLL: usize = 20_000;
const LONG_WAIT: Duration = Duration::from_millis(2_500);
const NO_WAIT: Duration = Duration::from_millis(1);
const QUIET_AFTER: Duration = Duration::from_secs(2);

pub struct MongoFeed {
    mongo: Mongo,
    shared: SharedStream,
    stream: Option<OpenStream>,
    /// How far the caller has been told. It is `None` before the first poll.
    position: Option<StreamPosition>,
    last_change: Option<Instant>,
}

struct OpenStream {
    events: ChangeStream<Document>,
    /// How long the server waits for an event. It is fixed when the stream is opened.
    wait: Duration,
}

impl MongoFeed {
    pub fn new(mongo: Mongo) -> Self {
        let shared = SharedStream::new(mongo.clone(), &pipeline(mongo.schema));
        Self { mongo, shared, stream: None, position: None, last_change: None }
    }

    pub async fn poll(&mut self) -> Result<FeedEvent> {
        let Some(from) = self.position.clone() else { return self.start_afresh().await };

        let posted = self.shared.read_posts().await?;
        let another_replica_posts = posted.is_some();
        if let Some(range) = posted.and_then(|ranges| ChangeRange::join(&from, ranges)) {
            self.stream = None;
            self.position = Some(range.to);
            return Ok(FeedEvent::Changed(range.changed));
        }

        let is_quiet = self.last_change.is_none_or(|change| change.elapsed() > QUIET_AFTER);
        let can_wait = is_quiet && !self.shared.is_in_use();
        let Some(changed) = self.read_own_stream(can_wait).await? else {
            self.mongo.setup_needed.notify_one();
            return self.start_afresh().await;
        };
        if !another_replica_posts && let Some(to) = self.position.clone() {
            self.shared.post(ChangeRange { from, to, changed: changed.clone() });
        }
        Ok(FeedEvent::Changed(changed))
    }

    async fn start_afresh(&mut self) -> Result<FeedEvent> {
        let stream = self.open_stream(None, LONG_WAIT).await?;
        self.keep(stream);
        Ok(FeedEvent::Reload)
    }

    /// Returns `None` if changes may have been missed.
    async fn read_own_stream(&mut self, can_wait: bool) -> Result<Option<Vec<ChangedDocument>>> {
        if can_wait && let Ok(false) = self.wait_for_event().await {
            return Ok(Some(Vec::new()));
        }
        if let Ok(changed) = self.drain().await {
            return Ok(changed);
        }
        // While MongoDB is away, this fails and the position is kept. If it is here and still will
        // not resume, its history is gone.
        self.mongo.format_version().await?;
        Ok(self.drain().await.unwrap_or(None))
    }

    /// Says whether an event came. The position stays before it, for [`Self::drain`] to report.
    async fn wait_for_event(&mut self) -> Result<bool, BackendError> {
        let mut stream = self.take_stream(LONG_WAIT).await?;
        let event = with_timeout(stream.events.next_if_any()).await?;
        if event.is_some() || !stream.events.is_alive() {
            return Ok(true);
        }
        self.keep(stream);
        Ok(false)
    }

    /// Reads what has happened so far. Returns `None` if that includes a drop or a rename.
    async fn drain(&mut self) -> Result<Option<Vec<ChangedDocument>>, BackendError> {
        let mut stream = self.take_stream(NO_WAIT).await?;
        let mut changed = Vec::new();
        while changed.len() < MAX_CHANGES_PER_POLL
            && let Some(event) = with_timeout(stream.events.next_if_any()).await?
        {
            self.last_change = Some(Instant::now());
            if !event.contains_key("documentKey") {
                return Ok(None);
            }
            if let Some(collection) = event.string("ns.coll")
                && let Some(id) = event.id("documentKey._id")
            {
                changed.push(ChangedDocument { collection, id });
            }
        }
        if !stream.events.is_alive() {
            return Ok(None);
        }
        self.keep(stream);
        Ok(Some(changed))
    }

    /// A stream that stands at our position. One that fails is dropped, and not kept.
    async fn take_stream(&mut self, wait: Duration) -> Result<OpenStream, BackendError> {
        match self.stream.take() {
            Some(stream) if stream.wait == wait => Ok(stream),
            _ => self.open_stream(self.position.clone(), wait).await,
        }
    }

    fn keep(&mut self, stream: OpenStream) {
        self.position = stream.events.resume_token().and_then(StreamPosition::from_token);
        self.stream = Some(stream);
    }

    async fn open_stream(
        &mut self,
        after: Option<StreamPosition>,
        wait: Duration,
    ) -> Result<OpenStream, BackendError> {
        let token = after.map(StreamPosition::into_token).transpose()?;
        let watch = self.mongo.database.watch().pipeline(pipeline(self.mongo.schema));
        let events = with_timeout(watch.resume_after(token).max_await_time(wait)).await?;
        Ok(OpenStream { events: events.with_type(), wait })
    }
}

/// Reports every change to a watched collection, and the loss of any collection of ours.
fn pipeline(schema: &Schema) -> Vec<Document> {
    let watched = schema.watched_names();
    let all: Vec<_> = schema.collections.iter().map(|collection| collection.name).collect();
    vec![
        doc! { "$match": { "$or": [
            { "ns.coll": { "$in": &watched } },
            { "to.coll": { "$in": &all } },
            { "operationType": { "$in": ["drop", "rename"] }, "ns.coll": { "$in": &all } },
        ] } },
        doc! { "$project": { "operationType": 1, "ns": 1, "documentKey": 1 } },
    ]
}
