//! A rider and a small catalogue in memory, for testing decisions without a store.

use super::{
    RiderResult, RiderWrite,
    lists::{
        CreateList, ListCreated, NewTrick, RiderTricks, TrickBatch, TrickRef, TrickUpdated,
        TricksAndSports, UpdateTrick, UpdateTrickRecords,
    },
    write::DecisionContext,
};
use crate::{
    catalog::tricks::TrickCatalog,
    domain::{RiderId, Sport, TrickStatus, records::Trick},
};

pub struct TestRider {
    id: RiderId,
    pub catalog_tricks: TrickCatalog,
    pub tricks: RiderTricks,
}

impl TestRider {
    pub fn new() -> Self {
        let trick = |name: &str, sport: Sport, aliases: &[&str]| Trick {
            id: format!("{name} in {sport:?}"),
            name: name.into(),
            aliases: aliases.iter().map(ToString::to_string).collect(),
            sport: Some(sport),
            ..Trick::default()
        };
        let catalog_tricks = TrickCatalog::from_records(vec![
            trick("Ollie", Sport::Skateboarding, &[]),
            trick("Ollie", Sport::Snowboarding, &["Bunny Hop"]),
            trick("Kickflip", Sport::Skateboarding, &[]),
            trick("360 Flip", Sport::Skateboarding, &["Tre Flip"]),
            trick("Backside 180", Sport::Skateboarding, &[]),
            trick("Method", Sport::Snowboarding, &[]),
        ]);
        let id = RiderId::parse("ana").unwrap().unwrap();
        Self { id, catalog_tricks, tricks: RiderTricks::default() }
    }

    pub fn context(&self) -> DecisionContext<'_> {
        DecisionContext {
            rider_id: &self.id,
            companion_id: "companion",
            catalog_tricks: &self.catalog_tricks,
            now: "2026-06-01T12:00:00Z".parse().unwrap(),
        }
    }

    pub fn decide<W>(&mut self, write: &W) -> RiderResult<W::Output>
    where
        W: RiderWrite<Records = RiderTricks>,
    {
        let mut tricks = std::mem::take(&mut self.tricks);
        let output = write.decide(&mut tricks, &self.context());
        self.tricks = tricks;
        output
    }

    pub fn update(&mut self, write: &UpdateTrick) -> RiderResult<TrickUpdated> {
        let mut records =
            UpdateTrickRecords { tricks: std::mem::take(&mut self.tricks), spot: None };
        let output = write.decide(&mut records, &self.context());
        self.tricks = records.tricks;
        output
    }

    pub fn create_list(&mut self, title: &str, names: &[&str]) -> RiderResult<ListCreated> {
        let new_trick = |name: &&str| NewTrick { name: name.to_string(), ..NewTrick::default() };
        let tricks = TrickBatch { tricks: names.iter().map(new_trick).collect() };
        let write = CreateList { title: title.into(), is_public: false, person: None, tricks };

        let tricks = std::mem::take(&mut self.tricks);
        let mut records = TricksAndSports { tricks, remembered_sports: Vec::new() };
        let output = write.decide(&mut records, &self.context());
        self.tricks = records.tricks;
        output
    }

    pub fn set_status(name: &str, status: TrickStatus) -> UpdateTrick {
        UpdateTrick {
            trick: TrickRef::Name(name.into()),
            list: None,
            sport: None,
            status: Some(status),
            landed_on: None,
            notes: None,
            clip_url: None,
            spot_id: None,
            clear: Vec::new(),
        }
    }

    /// The names of the tricks on all lists.
    pub fn trick_names(&self) -> Vec<String> {
        self.tricks.lists.all_items().map(|item| item.name.into_owned()).collect()
    }
}
