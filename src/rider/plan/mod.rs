//! Plans a session from the rider's tricks, their recent form, the terrain and the time.
//!
//! This file reads the rider's data. `setting` works out the sport and the terrain, `candidates`
//! finds what is worth riding there, and `timetable` fits the best of that into the minutes.

mod candidates;
mod setting;
mod timetable;

use ahash::HashMap;

pub use candidates::{LeftOut, PlanItem, Purpose};
pub use setting::Setting;

use super::{
    Rider, RiderResult,
    background::RiderBackground,
    diary::{DiaryIndex, RecentForm},
    lists::{ListRef, TrackedTrick, TrackedTricks, TrickIdentity},
    memory::{Caution, Memory, first_names},
    progress::TrickProgress,
};
use crate::{
    domain::{Day, Sport, Terrain},
    records::rider::RiderSession,
};
use candidates::{Planner, RiddenTrick};

pub struct PlanRequest {
    pub minutes: u32,
    /// Empty if it was not given.
    pub terrain: Vec<Terrain>,
    pub spot: Option<String>,
    pub sport: Option<Sport>,
    /// Only this list's tricks are planned. If it is someone else's, so is the plan.
    pub list: Option<ListRef>,
    /// Cautions are facts, which a caller may have turned off.
    pub reads_cautions: bool,
}

pub struct Plan {
    pub setting: Setting,
    pub person: Option<String>,
    /// In the order in which to ride them.
    pub items: Vec<PlanItem>,
    pub left_out: LeftOut,
    pub cautions: Vec<Caution>,
}

/// All that is known of whoever the plan is for.
struct PlanSubject<'a> {
    background: RiderBackground,
    /// The tricks that may be planned.
    tricks: Vec<RiddenTrick<'a>>,
    /// The people who have one of the rider's lists.
    people: Vec<String>,
}

impl Rider {
    pub async fn plan(&self, request: &PlanRequest) -> RiderResult<Plan> {
        let session = self.session();
        let memory = Memory::read_for_facts(&session, self).await?;
        let today = memory.today();
        let PlanSubject { background, tricks, people } =
            self.plan_subject(&session, request.list.as_ref(), &memory, today).await?;

        let mut sports = Vec::new();
        if request.list.is_some() {
            sports.extend(tricks.iter().filter_map(|it| it.progress.identity.evident_sport()));
        }
        sports.extend(&background.sports);
        let setting = self.setting(&session, request, &sports).await?;

        let mut cautions = Vec::new();
        if request.reads_cautions {
            cautions = self.cautions_in(&memory);
        }
        let is_for_other = background.person.is_some();
        let names =
            if is_for_other { first_names(&background.person) } else { first_names(&people) };
        cautions.retain(|caution| caution.is_about(&names) == is_for_other);
        let planner = Planner {
            catalog_tricks: &self.catalog.tricks,
            repertoire: &background.repertoire,
            setting: &setting,
            injured_areas: cautions.iter().flat_map(|caution| caution.areas.clone()).collect(),
            is_injured: !cautions.is_empty(),
            keeps_to_list: request.list.is_some(),
            today,
        };
        let (candidates, left_out) = planner.candidates(&tricks);
        let items = timetable::fill(candidates, request.minutes);
        Ok(Plan { setting, person: background.person, items, left_out, cautions })
    }

    async fn plan_subject(
        &self,
        session: &RiderSession,
        list: Option<&ListRef>,
        memory: &Memory,
        today: Day,
    ) -> RiderResult<PlanSubject<'_>> {
        let catalog_tricks = &self.catalog.tricks;
        let (tricks, mut tracked) = self.settled_tricks(session).await?;
        let people = tricks.lists.iter().filter_map(|list| list.person()).collect();
        let list = list.map(|reference| reference.find_one(&tricks.lists)).transpose()?;
        if let Some(list) = list.filter(|list| list.person().is_some()) {
            // The diary is the rider's, and says nothing of a student.
            let tracked = TrackedTricks::of_rows(catalog_tricks, tricks.lists.items(list.id()));
            let progress = TrickProgress::of_all(&tricks, tracked);
            let mut background = RiderBackground::new(&progress, Vec::new(), catalog_tricks);
            background.person = list.person();
            let ridden = |progress| RiddenTrick { progress, form: RecentForm::default() };
            return Ok(PlanSubject {
                background,
                tricks: progress.into_iter().map(ridden).collect(),
                people,
            });
        }

        let mut index = DiaryIndex::read(session, self, &[]).await?;
        let recent = index.recent_riding(session, today).await?;
        let mut forms: HashMap<String, RecentForm> = HashMap::default();
        for (position, (stored, form)) in recent.tricks.iter().enumerate() {
            let identity = TrickIdentity::of_stored(catalog_tricks, stored);
            let trick = tracked.find_or_add(&position.to_string(), &stored.name, identity);
            let known = forms.entry(trick.id.clone()).or_default();
            if form.last_ridden_on > known.last_ridden_on {
                *known = *form;
            }
        }

        let is_wanted = |trick: &TrackedTrick| {
            list.is_none_or(|list| trick.rows.iter().any(|row| row.list_id == list.id()))
        };
        let wanted: Vec<bool> = tracked.iter().map(is_wanted).collect();
        let progress = TrickProgress::of_all(&tricks, tracked);
        let mut background = RiderBackground::new(&progress, memory.known_sports(), catalog_tricks);
        background.sports.splice(0..0, recent.sports);
        let mut ridden = Vec::new();
        for (progress, is_wanted) in progress.into_iter().zip(wanted) {
            if is_wanted {
                let form = forms.remove(&progress.id).unwrap_or_default();
                ridden.push(RiddenTrick { progress, form });
            }
        }
        Ok(PlanSubject { background, tricks: ridden, people })
    }
}
