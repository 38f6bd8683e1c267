//! Catalogue changes, from one change stream, which another replica may be reading for us.
//!
//! It is polled and not left waiting: a waiting stream wakes mongod for every rider's write, once
//! for each replica.

use std::time::Duration;

use bson::{Document, doc};
use mongodb::change_stream::ChangeStream;

use super::{
    Mongo, patiently,
    relay::{Position, Relay, Stretch},
};
use crate::{
    domain::Result,
    store::{Collection, Fields, News, session::Fault},
};

const MOST_PER_POLL: usize = 20_000;

pub struct Feed {
    mongo: Mongo,
    relay: Relay,
    stream: Option<ChangeStream<Document>>,
    /// How far the caller has been told.
    position: Option<Position>,
}

impl Feed {
    pub async fn poll(&mut self) -> Result<News> {
        let Some(from) = self.position.clone() else { return self.read_stream().await };
        let relayed = self.relay.listen().await?;
        if let Some(whole) = relayed.as_ref().and_then(|parts| Stretch::joining(&from, parts)) {
            (self.stream, self.position) = (None, Some(whole.to));
            return Ok(News::Changed(whole.changed));
        }
        let news = self.read_stream().await?;
        if let (None, Some(to), News::Changed(changed)) = (relayed, self.position.clone(), &news) {
            self.relay.post(Stretch { from, to, changed: changed.clone() });
        }
        Ok(news)
    }

    async fn read_stream(&mut self) -> Result<News> {
        match self.carry_on().await {
            Ok(Some(changed)) => return Ok(News::Changed(changed)),
            Ok(None) => {}
            Err(_) => {
                // While MongoDB is away, keep the position. If it is here and still will not
                // resume, the history is gone.
                self.mongo.format().await?;
                if let Ok(Some(changed)) = self.carry_on().await {
                    return Ok(News::Changed(changed));
                }
            }
        }
        let stream = self.mongo.watch(None).await?;
        self.keep(stream);
        Ok(News::Reload)
    }

    /// `None` if only a reload will do.
    async fn carry_on(&mut self) -> Result<Option<Vec<(Collection, String)>>, Fault> {
        let mut stream = match (self.stream.take(), &self.position) {
            (Some(stream), _) => stream,
            (None, Some(position)) => self.mongo.watch(Some(position.clone())).await?,
            (None, None) => return Ok(None),
        };
        let mut changed = Vec::new();
        while changed.len() < MOST_PER_POLL
            && let Some(event) = patiently(stream.next_if_any()).await?
        {
            // Drops and renames name no document.
            if !event.contains_key("documentKey") {
                return Ok(None);
            }
            let collection = event.text("ns.coll").and_then(|name| Collection::named(&name));
            changed.extend(collection.zip(event.id("documentKey._id")));
        }
        if !stream.is_alive() {
            return Ok(None);
        }
        self.keep(stream);
        Ok(Some(changed))
    }

    fn keep(&mut self, stream: ChangeStream<Document>) {
        let token = stream.resume_token();
        self.position = token.and_then(|it| bson::serialize_to_document(&it).ok()).map(Position);
        self.stream = Some(stream);
    }
}

impl Mongo {
    pub fn feed(&self) -> Feed {
        Feed { mongo: self.clone(), relay: Relay::new(self.clone()), stream: None, position: None }
    }

    async fn watch(&self, after: Option<Position>) -> Result<ChangeStream<Document>, Fault> {
        let after = after.map(|it| bson::deserialize_from_document(it.0)).transpose();
        let after = after.map_err(mongodb::error::Error::from)?;
        let watched = doc! { "$in": Collection::CATALOG.map(Collection::name).to_vec() };
        let pipeline = [
            doc! { "$match": { "$or": [{ "ns.coll": &watched }, { "to.coll": &watched }] } },
            doc! { "$project": { "operationType": 1, "ns": 1, "documentKey": 1 } },
        ];
        let watch = self.database.watch().pipeline(pipeline).resume_after(after);
        Ok(patiently(watch.max_await_time(Duration::from_millis(1))).await?.with_type())
    }
}
