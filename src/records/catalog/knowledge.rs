//! `mcp_knowledge`: imported knowledge, which is searched beside what is built in.

use bson::{Document, doc};

use super::{
    fields::CREDIT,
    kind::{CatalogRecord, PublicValue, WritableRecord},
};
use crate::{
    domain::{Sport, Topic, Vocabulary, records::Knowledge},
    records::collections::Collection,
    store::{Fields, id_value},
};

impl CatalogRecord for Knowledge {
    const COLLECTION: Collection = Collection::Knowledge;
    const PUBLIC_WHEN: &[(&str, PublicValue)] = &[];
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

impl WritableRecord for Knowledge {
    fn write(&self) -> Document {
        doc! {
            "_id": id_value(&self.id),
            "sport": self.sport.name(),
            "topic": self.topic.name(),
            "title": &self.title,
            "text": &self.text,
            "url": &self.url,
        }
    }
}
