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
    lists::{ListRef, SettledTricks, TrackedTricks},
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
struct PlanSubject {
    settled: SettledTricks,
    /// By position among the tracked tricks. A student has none.
    forms: HashMap<usize, RecentForm>,
    /// The diary's sports, with the one that was ridden last first.
    recent_sports: Vec<Sport>,
    /// The list that the plan keeps to, and whose it is.
    list_id: Option<String>,
    person: Option<String>,
}

impl Rider {
    pub async fn plan(&self, request: &PlanRequest) -> RiderResult<Plan> {
        let session = self.session();
        let memory = Memory::read_for_facts(&session, self).await?;
        let (today, remembered_sports) = (memory.today(), memory.known_sports());
        let mut cautions = Vec::new();
        if request.reads_cautions {
            cautions = self.cautions_in(&memory);
        }
        drop(memory);

        let subject = self.plan_subject(&session, request.list.as_ref(), today).await?;
        let progress = TrickProgress::of_all(&subject.settled);
        let remembered_sports =
            if subject.person.is_some() { Vec::new() } else { remembered_sports };
        let background = RiderBackground::new(&progress, remembered_sports, &self.catalog.tricks);
        let tricks = subject.ridden_tricks(progress);

        let mut sports = Vec::new();
        if request.list.is_some() {
            sports
                .extend(tricks.iter().filter_map(|it| it.progress.trick.identity.evident_sport()));
        }
        sports.extend(subject.recent_sports.iter().chain(&background.sports));
        let setting = self.setting(&session, request, &sports).await?;

        subject.retain_own(&mut cautions);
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
        Ok(Plan { setting, person: subject.person, items, left_out, cautions })
    }

    async fn plan_subject(
        &self,
        session: &RiderSession,
        list: Option<&ListRef>,
        today: Day,
    ) -> RiderResult<PlanSubject> {
        let catalog_tricks = &self.catalog.tricks;
        // The diary comes first, so that its index is not in memory together with the tricks.
        let recent =
            DiaryIndex::read(session, self, &[]).await?.recent_riding(session, today).await?;
        let settled = self.read_settled_tricks(session).await?;
        let list = list.map(|reference| reference.find_one(&settled.tricks.lists)).transpose()?;
        let mut subject = PlanSubject {
            list_id: list.map(|list| list.id().to_owned()),
            person: list.and_then(|list| list.person()),
            settled,
            forms: HashMap::default(),
            recent_sports: Vec::new(),
        };

        let SettledTricks { tricks, tracked } = &mut subject.settled;
        if let (Some(list_id), Some(_)) = (&subject.list_id, &subject.person) {
            // The diary is the rider's, and says nothing of a student.
            *tracked = TrackedTricks::of_rows(catalog_tricks, tricks.lists.items(list_id));
            return Ok(subject);
        }
        subject.forms.reserve(recent.tricks.len());
        for (stored, form) in recent.tricks {
            let position = tracked.position_for(catalog_tricks, "", &stored.words());
            let known = subject.forms.entry(position).or_default();
            if form.last_ridden_on > known.last_ridden_on {
                *known = form;
            }
        }
        Ok(PlanSubject { recent_sports: recent.sports, ..subject })
    }
}

impl PlanSubject {
    /// The tricks that may be planned. `progress` is in the order of the tracked tricks.
    fn ridden_tricks<'a>(&self, progress: Vec<TrickProgress<'a>>) -> Vec<RiddenTrick<'a>> {
        let mut ridden = Vec::with_capacity(progress.len());
        for (position, progress) in progress.into_iter().enumerate() {
            let is_on = |list_id| progress.trick.rows.iter().any(|row| row.list_id == list_id);
            if self.list_id.as_deref().is_none_or(is_on) {
                let form = self.forms.get(&position).copied().unwrap_or_default();
                ridden.push(RiddenTrick { progress, form });
            }
        }
        ridden
    }

    /// The rider's facts have their students' injuries too.
    fn retain_own(&self, cautions: &mut Vec<Caution>) {
        let is_for_other = self.person.is_some();
        let mut people = Vec::from_iter(self.person.clone());
        if !is_for_other {
            people.extend(self.settled.tricks.lists.iter().filter_map(|list| list.person()));
        }
        let names = first_names(&people);
        cautions.retain(|caution| caution.is_about(&names) == is_for_other);
    }
}
