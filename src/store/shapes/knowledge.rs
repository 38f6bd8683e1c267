//! `mcp_knowledge`: imported knowledge, beside what is built in.

use bson::{Document, doc};

use super::{CREDIT, Shape, Writable, without_nulls};
use crate::{
    domain::{Sport, Topic, Vocabulary, records::Knowledge},
    store::{Collection, Fields, fields::id_value},
};

impl Shape for Knowledge {
    const COLLECTION: Collection = Collection::Knowledge;
    const FIELDS: &[&str] = &["sport", "topic", "title", "text", "url", CREDIT];

    fn read(entry: &Document) -> Option<Self> {
        Some(Self {
            id: entry.id("_id")?,
            sport: Sport::parse(&entry.text("sport")?)?,
            topic: Topic::parse(&entry.text("topic")?)?,
            title: entry.string("title")?,
            text: entry.string("text")?,
            url: entry.string("url"),
            credit: entry.string(CREDIT),
        })
    }
}

impl Writable for Knowledge {
    fn write(&self) -> Document {
        without_nulls(doc! {
            "_id": id_value(&self.id),
            "sport": self.sport.name(),
            "topic": self.topic.name(),
            "title": &self.title,
            "text": &self.text,
            "url": &self.url,
        })
    }
}
