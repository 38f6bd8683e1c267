//! A rider's saved spots.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Rider, Write, write::Decision};
use crate::{
    domain::Result,
    store::{Record, Session, owned::SpotList},
};

/// One, unless the app has made duplicates.
async fn saved_lists(session: &mut Session, rider: &Rider) -> Result<Vec<SpotList>> {
    let mut lists: Vec<SpotList> = session.owned(&rider.id).await?;
    lists.retain(SpotList::is_default);
    Ok(lists)
}

impl Rider {
    pub async fn saved_spot_ids(&self) -> Result<Vec<String>> {
        let lists = saved_lists(&mut self.shared.store.session().await?, self).await?;
        Ok(lists.iter().flat_map(SpotList::spot_ids).collect())
    }
}

#[derive(Serialize)]
pub struct SaveSpot {
    pub spot_id: String,
    pub saved: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SpotSaved {
    spot_id: String,
    /// Null for a spot that has been withdrawn.
    name: Option<String>,
    saved: bool,
}

impl Write for SaveSpot {
    const TOOL: &str = "save_spot";
    type Read = Vec<SpotList>;
    type Reply = SpotSaved;

    async fn read(&self, session: &mut Session, rider: &Rider) -> Result<Self::Read> {
        saved_lists(session, rider).await
    }

    fn decide(
        &self,
        mut lists: Self::Read,
        rider: &Rider,
        now: Timestamp,
    ) -> Result<Decision<SpotSaved>> {
        let holds = |list: &SpotList| list.spot_ids().any(|id| id == self.spot_id);
        let was_saved = lists.iter().any(holds);
        let name = match rider.catalog.spot(&self.spot_id) {
            // A withdrawn spot can still be let go of.
            Err(_) if was_saved && !self.saved => None,
            spot => Some(spot?.name.clone()),
        };
        if self.saved && lists.is_empty() {
            lists.push(SpotList::new_default(&rider.id, now));
        }
        for (position, list) in lists.iter_mut().enumerate() {
            let concerned = if self.saved { !was_saved && position == 0 } else { holds(list) };
            if concerned {
                list.set_saved(&self.spot_id, self.saved, now);
            }
        }
        let state = match (was_saved, self.saved) {
            (false, true) => "is now saved",
            (true, true) => "was already saved",
            (true, false) => "is no longer saved",
            (false, false) => "was not saved",
        };
        Ok(Decision {
            message: format!("{} {state}.", name.as_deref().unwrap_or("That spot")),
            reply: SpotSaved { spot_id: self.spot_id.clone(), name, saved: self.saved },
            edits: lists.into_iter().filter_map(Record::into_change).collect(),
        })
    }
}
