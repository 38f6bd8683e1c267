//! Knowledge.

use anyhow::Result;

use super::{ID, Kind, SPORT, Settling};
use crate::{
    domain::{Sport, Topic, Vocabulary, records::Knowledge, text::name_key},
    import::{
        cells::{Cells, quoted},
        columns::Field,
        identity::{Likeness, Match},
        summary::Summary,
    },
};

pub struct Entries {
    sports: Vec<Sport>,
}

impl Kind for Entries {
    type Record = Knowledge;
    const NOUN: &str = "knowledge record";
    const PLURAL: &str = "knowledge";
    const FIELDS: &[&[Field]] = &[&[
        ID,
        SPORT,
        ("topic", "category type kind section"),
        ("title", "name term question heading"),
        ("text", "description definition answer body content summary"),
        ("url", "link website"),
    ]];

    fn settle(file: Settling) -> Result<Self> {
        ["title", "text", "topic"].into_iter().try_for_each(|field| file.columns.require(field))?;
        file.require_one_sport()?;
        Ok(Self { sports: file.options.sports.clone() })
    }

    fn read(&mut self, cells: &mut Cells) -> Result<Knowledge, String> {
        let topics = || Topic::all().filter(|topic| *topic != Topic::All);
        let topic = cells.required("topic")?;
        let Some(topic) = topics().find(|it| Some(*it) == Topic::parse(&topic)) else {
            let names = topics().map(Topic::name).collect::<Vec<_>>().join(", ");
            return Err(format!("its topic {} must be one of: {names}", quoted(&topic)));
        };
        Ok(Knowledge {
            id: String::new(),
            sport: cells.sport(&self.sports)?,
            topic,
            title: cells.required("title")?,
            text: cells.text("text").ok_or("it has no text")?,
            url: cells.link("url"),
            credit: None,
        })
    }

    fn likeness(entry: &Knowledge) -> Likeness {
        let name = format!("{} {}", entry.sport.name(), name_key(&entry.title));
        Likeness { detail: entry.topic.name().into(), ..Likeness::named(name) }
    }

    fn finish(self, matches: &mut [Match<Knowledge>], _: &[Knowledge], _: &mut Summary) {
        matches.iter_mut().for_each(|it| it.record.id.clone_from(&it.id));
    }
}
