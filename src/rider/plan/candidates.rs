//! Finds the tricks that are worth riding in a setting, each with its purpose and its grounds.

use std::{cmp::Reverse, collections::HashSet};

use super::setting::Setting;
use crate::{
    catalog::tricks::{Reading, Repertoire, TrickCatalog, terrain_of},
    domain::{Day, Difficulty, Terrain, TrickStatus, injury::BodyArea},
    rider::{diary::RecentForm, progress::TrickProgress},
};

/// A plan has no more items than this.
pub(super) const MAX_ITEMS: u32 = 8;
/// A trick that is landed less often than this still needs work.
const CONSISTENT_RATE: f64 = 0.6;
/// Fewer attempts than this do not show that a new trick is consistent.
const TELLING_ATTEMPTS: u32 = 5;
/// For this many days after its first landing, a trick needs work unless its rate says otherwise.
const FRESH_DAYS: i32 = 28;
/// After this many days without it, a landed trick is due to be ridden again.
const RUSTY_DAYS: i32 = 28;
/// A trick that was never landed, is on no list and was last tried this long ago has been given up.
const ABANDONED_DAYS: i32 = 90;

/// The order is that of a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    WarmUp,
    Refresh,
    Practice,
    New,
}

pub struct RiddenTrick<'a> {
    pub progress: TrickProgress<'a>,
    pub form: RecentForm,
}

pub struct PlanItem {
    pub name: String,
    pub purpose: Purpose,
    pub minutes: u32,
    pub form: RecentForm,
    pub is_landed: bool,
    /// It is not landed itself, but a trick that needs it is.
    pub is_implied: bool,
    pub listed_status: Option<TrickStatus>,
    /// The prerequisites that are not landed.
    pub missing: Vec<String>,
    /// Why the catalogue recommends it.
    pub recommendation: Option<String>,
    difficulty: Option<Difficulty>,
}

/// The names of the rider's unfinished tricks that the plan passed over.
#[derive(Default)]
pub struct LeftOut {
    pub for_injury: Vec<String>,
    pub for_unknown_terrain: Vec<String>,
}

pub(super) struct Planner<'a> {
    pub catalog_tricks: &'a TrickCatalog,
    pub repertoire: &'a Repertoire,
    pub setting: &'a Setting,
    pub is_injured: bool,
    pub injured_areas: Vec<BodyArea>,
    pub keeps_to_list: bool,
    pub today: Day,
}

impl<'a> Planner<'a> {
    /// Of those with one purpose, the best come first.
    pub fn candidates(&self, tricks: &[RiddenTrick<'a>]) -> (Vec<PlanItem>, LeftOut) {
        let mastered = self.catalog_tricks.mastered(self.repertoire);
        let mut items = Vec::new();
        let mut left_out = LeftOut::default();
        let mut considered = HashSet::new();

        for trick in tricks.iter().filter(|trick| self.is_in_sport(trick)) {
            let meanings = &trick.progress.trick.identity.meanings;
            let reading = self.catalog_tricks.reading_in(meanings, self.setting.sport);
            let reading = reading.as_ref();
            let Some(item) = self.item_for(trick, reading, &mastered) else { continue };
            let known = reading.and_then(|reading| match reading {
                Reading::Trick(trick) => Some(*trick),
                // A plan with a back smith has no need of a Smith Grind too.
                Reading::Variant(variant) => variant.sideless_trick(),
            });
            considered.extend(known.map(|trick| trick.id.as_str()));

            let terrain = reading.map(terrain_of).unwrap_or_default();
            let is_unfinished = item.purpose >= Purpose::Practice;
            if !self.setting.allows(terrain) {
                if is_unfinished && terrain.is_empty() {
                    left_out.for_unknown_terrain.push(item.name);
                }
            } else if !self.is_unwise(&item, terrain) {
                keep_if_among_best(&mut items, item);
            } else if is_unfinished {
                left_out.for_injury.push(item.name);
            }
        }

        if !self.keeps_to_list {
            self.add_from_catalog(&mut items, &mastered, &considered);
        }
        // An easy trick that is only implied makes a better warm-up than a hard one that is ticked.
        items.sort_by_key(|item| (item.purpose == Purpose::WarmUp).then(|| item.ease()));
        (items, left_out)
    }

    /// A trick of no known sport may be of any.
    fn is_in_sport(&self, trick: &RiddenTrick) -> bool {
        let identity = &trick.progress.trick.identity;
        identity.may_be_in(self.setting.sport)
            || (identity.sport.is_none() && identity.meanings.is_empty())
    }

    fn item_for(
        &self,
        trick: &RiddenTrick,
        reading: Option<&Reading<'a>>,
        mastered: &HashSet<&str>,
    ) -> Option<PlanItem> {
        let RiddenTrick { progress, form } = trick;
        let is_landed = progress.landed_on.is_some();
        let days_since = |Day(day): Day| (self.today.0 - day).get_days();
        let days_ago = form.last_ridden_on.map(days_since);
        let days_landed = progress.landed_on.and_then(|date| date.first_day()).map(days_since);
        let is_fresh =
            days_landed.is_some_and(|days| days < FRESH_DAYS) && form.attempts < TELLING_ATTEMPTS;
        let is_inconsistent = form.rate().is_some_and(|rate| rate < CONSISTENT_RATE);
        let is_begun = days_ago.is_some_and(|days| days < ABANDONED_DAYS);

        let purpose = match progress.listed_status {
            _ if is_inconsistent || is_fresh => Purpose::Practice,
            Some(TrickStatus::Learning) => Purpose::Practice,
            _ if is_landed && days_ago >= Some(RUSTY_DAYS) => Purpose::Refresh,
            _ if is_landed => Purpose::WarmUp,
            _ if is_begun => Purpose::Practice,
            Some(_) => Purpose::New,
            None => return None,
        };
        let mut item = self.item(&progress.trick.name, purpose, reading);
        if let Some(reading) = reading.filter(|_| !is_landed) {
            let missing = self.catalog_tricks.missing_for(reading, mastered);
            item.missing = missing.iter().map(|trick| trick.name.clone()).collect();
        }
        // A wish that is still out of reach gives way to what the catalogue recommends.
        if purpose == Purpose::New && !item.missing.is_empty() && !self.keeps_to_list {
            return None;
        }
        Some(PlanItem { form: *form, is_landed, listed_status: progress.listed_status, ..item })
    }

    fn item(&self, name: &str, purpose: Purpose, reading: Option<&Reading>) -> PlanItem {
        PlanItem {
            name: name.to_owned(),
            purpose,
            minutes: 0,
            form: RecentForm::default(),
            is_landed: false,
            is_implied: false,
            listed_status: None,
            missing: Vec::new(),
            recommendation: None,
            difficulty: reading.and_then(Reading::difficulty),
        }
    }

    /// With an injury, a rider keeps to what they are unlikely to fall on. After a blow to the
    /// head, no fall is worth the risk.
    fn is_unwise(&self, item: &PlanItem, terrain: &[Terrain]) -> bool {
        if !self.is_injured {
            return false;
        }
        if self.injured_areas.contains(&BodyArea::Head) || item.purpose == Purpose::New {
            return true;
        }
        let is_basic = item.difficulty == Some(Difficulty::Beginner);
        let is_hard = item.difficulty >= Some(Difficulty::Advanced);
        // A hurt arm suffers only in a fall, but any other injury in every hard landing.
        let minds_landings = self.injured_areas.is_empty()
            || self.injured_areas.iter().any(|area| *area != BodyArea::Arm);
        let mut usable = terrain.iter().filter(|kind| self.setting.allows(&[**kind]));
        let is_only_off_jumps = !terrain.is_empty() && usable.all(|kind| *kind == Terrain::Jump);
        let is_unsure = item.purpose >= Purpose::Practice && !is_basic;
        is_hard || is_unsure || (minds_landings && is_only_off_jumps)
    }

    /// Adds warm-ups that the rider's landings imply, and new tricks that are within their reach.
    fn add_from_catalog(
        &self,
        items: &mut Vec<PlanItem>,
        mastered: &HashSet<&str>,
        considered: &HashSet<&str>,
    ) {
        let sport = Some(self.setting.sport);
        let offer = |items: &mut Vec<PlanItem>, reading: &Reading, item: PlanItem| {
            let terrain = terrain_of(reading);
            if self.setting.allows(terrain)
                && !considered.contains(&*reading.id())
                && !self.is_unwise(&item, terrain)
            {
                items.push(item);
            }
        };
        let in_sport = self.catalog_tricks.all().iter().filter(|trick| trick.sport == sport);
        let (can_do, to_learn): (Vec<_>, Vec<_>) =
            in_sport.partition(|trick| mastered.contains(trick.id.as_str()));

        // Of the easiest tricks, the one that leads to most makes the best warm-up.
        let mut warm_ups = can_do;
        warm_ups
            .sort_by_key(|it| (it.difficulty, Reverse(self.catalog_tricks.next_steps(it).len())));
        for trick in warm_ups {
            let reading = Reading::Trick(trick);
            let item = self.item(&trick.name, Purpose::WarmUp, Some(&reading));
            offer(items, &reading, PlanItem { is_implied: true, ..item });
        }
        for recommended in self.catalog_tricks.recommend(None, sport, self.repertoire) {
            let reading = Reading::Trick(recommended.trick);
            let item = self.item(&reading.name(), Purpose::New, Some(&reading));
            offer(items, &reading, PlanItem { recommendation: Some(recommended.reason()), ..item });
        }

        // If nothing on this terrain is within reach, the nearest thing is better than no plan.
        let mut nearest = to_learn;
        let lacking = |trick| self.catalog_tricks.missing_for(&Reading::Trick(trick), mastered);
        nearest.sort_by_cached_key(|trick| (trick.difficulty, lacking(trick).len()));
        for trick in nearest {
            if items.iter().any(|item| item.purpose >= Purpose::Practice) || self.is_injured {
                break;
            }
            let reading = Reading::Trick(trick);
            let missing = lacking(trick).iter().map(|it| it.name.clone()).collect();
            let item = self.item(&trick.name, Purpose::New, Some(&reading));
            offer(items, &reading, PlanItem { missing, ..item });
        }
    }
}

/// `items` is in order, and has no more of one purpose than a plan can use.
fn keep_if_among_best(items: &mut Vec<PlanItem>, item: PlanItem) {
    let purpose = item.purpose;
    let compare = |kept: &PlanItem| {
        kept.purpose.cmp(&purpose).then_with(|| kept.compare_within_purpose(&item))
    };
    let position = items.partition_point(|kept| compare(kept).is_le());
    items.insert(position, item);

    let one_too_many = items.partition_point(|kept| kept.purpose < purpose) + MAX_ITEMS as usize;
    if items.get(one_too_many).is_some_and(|kept| kept.purpose == purpose) {
        items.remove(one_too_many);
    }
}

impl PlanItem {
    /// An unknown difficulty comes after the known ones.
    fn ease(&self) -> (bool, Option<Difficulty>) {
        (self.difficulty.is_none(), self.difficulty)
    }

    fn compare_within_purpose(&self, other: &Self) -> std::cmp::Ordering {
        let ease = Self::ease;
        let percent = |item: &Self| item.form.rate().map(|rate| (rate * 100.0) as u8);
        let last_day = |item: &Self| item.form.last_ridden_on;
        match self.purpose {
            Purpose::WarmUp => {
                let order = |item| (ease(item), Reverse(percent(item)));
                order(self).cmp(&order(other))
            }
            Purpose::Refresh => last_day(self).cmp(&last_day(other)),
            Purpose::Practice => {
                let order = |item| (Reverse(last_day(item)), percent(item), ease(item));
                order(self).cmp(&order(other))
            }
            Purpose::New => {
                let order = |item: &Self| (item.missing.len(), ease(item));
                order(self).cmp(&order(other))
            }
        }
    }
}
