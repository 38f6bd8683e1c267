//! Reading rows as knowledge: short texts on a sport's culture, gear, slang and the like.

use anyhow::Result;

use super::reader::{RecordReader, WholeFile};
use crate::{
    domain::{
        Sport, Topic, Vocabulary,
        records::Knowledge,
        text::{frozen_key, title_key},
    },
    import::{
        fields::{ID, ImportField, SPORT, field},
        identity::{DraftRecord, MatchKey},
        row_fields::RowFields,
        summary::ImportSummary,
        values::quoted,
    },
};

pub struct KnowledgeReader {
    default_sport: Option<Sport>,
}

impl RecordReader for KnowledgeReader {
    type Record = Knowledge;
    const NOUN: &str = "knowledge record";
    const PLURAL: &str = "knowledge";
    const FIELDS: &[&[ImportField]] = &[&[
        ID,
        SPORT,
        field("topic", "category type kind section"),
        field("title", "name term question heading"),
        field("text", "description definition answer body content summary"),
        field("url", "link website"),
    ]];

    fn for_file(file: WholeFile) -> Result<Self> {
        file.columns.require("title")?;
        file.columns.require("text")?;
        file.columns.require("topic")?;
        Ok(Self { default_sport: file.one_default_sport()? })
    }

    fn read_row(&mut self, row: &mut RowFields) -> Result<Knowledge, String> {
        Ok(Knowledge {
            id: String::new(),
            topic: parse_topic(&row.required_label("topic")?)?,
            sport: row.one_sport(self.default_sport)?,
            title: row.required_label("title")?,
            text: row.prose("text").ok_or("it has no text")?,
            url: row.link("url"),
            credit: None,
        })
    }

    fn match_key(knowledge: &Knowledge) -> MatchKey {
        let name = format!("{} {}", knowledge.sport.name(), frozen_key(&knowledge.title));
        let exact_name = format!("{} {}", knowledge.sport.name(), title_key(&knowledge.title));
        MatchKey { name, exact_name, detail: knowledge.topic.name().into(), point: None }
    }

    fn finish(self, rows: &mut [DraftRecord<Knowledge>], _: &[Knowledge], _: &mut ImportSummary) {
        for row in rows {
            row.record.id.clone_from(&row.id);
        }
    }
}

/// "all" is a topic to search by, and not one that a record can have.
fn parse_topic(text: &str) -> Result<Topic, String> {
    match Topic::parse(text) {
        Some(Topic::All) | None => {
            let topics = Topic::all().filter(|topic| *topic != Topic::All);
            let names: Vec<_> = topics.map(Topic::name).collect();
            Err(format!("its topic {} must be one of: {}", quoted(text), names.join(", ")))
        }
        Some(topic) => Ok(topic),
    }
}
