//! What a rider has landed, when and where.

use std::{cmp::Reverse, collections::HashMap, sync::Arc};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Rider,
    book::Book,
    memory::Memory,
    naming::{Identity, Roll, narrowed},
};
use crate::{
    catalog::graph::Repertoire,
    domain::{Day, Result, Sport, TrickStatus, Zone, records::Trick},
    store::owned::Landing,
};

const MOST_LANDINGS: usize = 500;
const RECENT_CHANGES: u32 = 10;

pub struct Period {
    pub from: Option<Day>,
    pub to: Option<Day>,
    pub zone: Zone,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    /// Newest first. Landings with no date are listed only when no dates were asked for.
    landed: Vec<Landed>,
    /// There were more landings than are listed; ask for a shorter period.
    truncated: bool,
    totals: Totals,
    /// Newest first, whatever the period.
    recent_changes: Vec<RecentChange>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Landed {
    name: String,
    sport: Option<Sport>,
    #[schemars(with = "Option<String>")]
    landed_at: Option<Timestamp>,
    /// The day in the time zone that was asked for.
    landed_on: Option<Day>,
}

/// A trick that is on several lists counts once.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Totals {
    tricks: usize,
    to_do: usize,
    learning: usize,
    landed: usize,
    landed_in_period: usize,
    landed_without_date: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RecentChange {
    change_id: String,
    tool: String,
    message: String,
    #[schemars(with = "String")]
    at: Timestamp,
    undone: bool,
}

/// One trick, over all the lists that it is on: its furthest status and its first landing.
struct Standing<'a> {
    name: &'a str,
    identity: &'a Identity<'a>,
    status: TrickStatus,
    landing: Option<Landing>,
}

impl Standing<'_> {
    fn landed(&self, zone: &Zone) -> Landed {
        Landed {
            name: self.name.to_owned(),
            sport: self.identity.evident_sport(),
            landed_at: self.landing.map(Landing::instant),
            landed_on: self.landing.map(|landing| landing.day(zone)),
        }
    }
}

/// Newest landing first.
fn standings<'a>(roll: &'a Roll) -> Vec<Standing<'a>> {
    let mut standings: Vec<Standing> = Vec::new();
    // Under each name and catalogue id, the standings that might be the same trick.
    let mut under: HashMap<&str, Vec<usize>> = HashMap::new();
    for (item, identity) in &roll.entries {
        let (status, landing) = (item.fields.status(), item.fields.landing());
        let handles = identity.known.iter().map(|trick| trick.id.as_str()).chain([&*identity.key]);
        let mut near = handles.clone().filter_map(|handle| under.get(handle)).flatten();
        let is_same =
            |at: &&usize| standings.get(**at).is_some_and(|it| it.identity.is_same_as(identity));
        match near.find(is_same).copied().and_then(|at| standings.get_mut(at)) {
            Some(same) => {
                same.status = same.status.max(status);
                same.landing =
                    same.landing.into_iter().chain(landing).min_by_key(|it| it.instant());
                if same.identity.sport.is_none() {
                    same.identity = identity;
                }
            }
            None => {
                handles.for_each(|handle| under.entry(handle).or_default().push(standings.len()));
                standings.push(Standing { name: &item.name, identity, status, landing });
            }
        }
    }
    standings.sort_by_key(|standing| Reverse(standing.landing.map(Landing::instant)));
    standings
}

/// What the trick graph needs to know of a rider. The default is a stranger's.
#[derive(Default)]
pub struct Background {
    pub repertoire: Repertoire,
    /// The sports on their lists, the one with most landings first.
    listed: Vec<Sport>,
    remembered: Vec<Sport>,
}

impl Background {
    pub fn main_sport(&self) -> Option<Sport> {
        self.listed.iter().chain(&self.remembered).next().copied()
    }

    /// Of the tricks that share a name, those in a sport that the rider does, or else all.
    pub fn narrow<'a>(&self, tricks: Vec<&'a Arc<Trick>>) -> Vec<&'a Arc<Trick>> {
        let sports = [self.listed.as_slice(), &self.remembered].concat();
        narrowed(&tricks, &[&sports]).unwrap_or(tricks)
    }
}

impl Rider {
    pub async fn progress(&self, period: &Period, sport: Option<Sport>) -> Result<Progress> {
        let mut session = self.shared.store.session().await?;
        let book = Book::read_whole(&mut session, &self.id).await?;
        let receipts = session.recent_changes(&self.id, RECENT_CHANGES).await?;

        let mut roll = Roll::new(&self.catalog.tricks, book.all_items());
        roll.entries.retain(|(_, identity)| sport.is_none_or(|sport| identity.may_be_of(sport)));
        let (mut totals, mut landed) = (Totals::default(), Vec::new());
        for standing in standings(&roll) {
            totals.tricks += 1;
            *match standing.status {
                TrickStatus::ToDo => &mut totals.to_do,
                TrickStatus::Learning => &mut totals.learning,
                TrickStatus::Complete => &mut totals.landed,
            } += 1;
            if standing.status == TrickStatus::Complete {
                let landing = standing.landed(&period.zone);
                totals.landed_without_date += usize::from(landing.landed_on.is_none());
                let day = landing.landed_on;
                let inside = period.from.is_none_or(|from| day.is_some_and(|day| day >= from))
                    && period.to.is_none_or(|to| day.is_some_and(|day| day <= to));
                landed.extend(inside.then_some(landing));
            }
        }
        totals.landed_in_period = landed.len();
        landed.truncate(MOST_LANDINGS);

        let now = Timestamp::now();
        let recent_changes = (receipts.iter().filter(|receipt| receipt.is_live(now)))
            .map(|receipt| RecentChange {
                change_id: receipt.id().to_owned(),
                tool: receipt.tool(),
                message: receipt.message(),
                at: receipt.created_at(),
                undone: receipt.is_undone(),
            })
            .collect();
        Ok(Progress {
            truncated: totals.landed_in_period > landed.len(),
            landed,
            totals,
            recent_changes,
        })
    }

    pub async fn landed_at(&self, spot_ids: &[String]) -> Result<Vec<Landed>> {
        let book = Book::read_whole(&mut self.shared.store.session().await?, &self.id).await?;
        let there = book.all_items().filter(|item| {
            item.fields.status() == TrickStatus::Complete
                && item.fields.spot_id().is_some_and(|id| spot_ids.contains(&id))
        });
        let roll = Roll::new(&self.catalog.tricks, there);
        Ok(standings(&roll).iter().map(|standing| standing.landed(&Zone::default())).collect())
    }

    pub async fn background(&self) -> Result<Background> {
        let mut session = self.shared.store.session().await?;
        let book = Book::read_whole(&mut session, &self.id).await?;
        let remembered = Memory::read(&mut session, self).await?.known_sports();
        let roll = Roll::new(&self.catalog.tricks, book.all_items());

        let mut counts: HashMap<_, (usize, usize)> = HashMap::new();
        for (item, identity) in &roll.entries {
            if let Some(sport) = identity.evident_sport() {
                let (landed, listed) = counts.entry(sport).or_default();
                *landed += usize::from(item.fields.status() == TrickStatus::Complete);
                *listed += 1;
            }
        }
        let mut listed: Vec<_> = counts.keys().copied().collect();
        listed.sort_by_key(|sport| (Reverse(counts.get(sport)), *sport));

        let mut background = Background { repertoire: Repertoire::new(), listed, remembered };
        for (item, identity) in &roll.entries {
            for trick in background.narrow(identity.known.clone()) {
                let status = background.repertoire.entry(trick.id.clone()).or_default();
                *status = item.fields.status().max(*status);
            }
        }
        Ok(background)
    }
}
