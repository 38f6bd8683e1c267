//! Creates or adds to several lists in one write, so that a file goes in whole or not at all.

use super::{CreateList, ListCreated, TrickBatch, batch::TricksAndSports};
use crate::{
    records::rider::RiderSession,
    rider::{Rider, RiderResult, RiderWrite, write::DecisionContext},
};

pub struct CreateLists {
    pub lists: Vec<CreateList>,
}

impl RiderWrite for CreateLists {
    const READS_HISTORY: bool = true;
    type Records = TricksAndSports;
    /// One for each list, in order.
    type Output = Vec<ListCreated>;

    async fn read(&self, session: &RiderSession, rider: &Rider) -> RiderResult<TricksAndSports> {
        let tricks = self.lists.iter().flat_map(|list| &list.tricks.tricks).cloned().collect();
        Ok(TrickBatch { tricks }.read(session, rider).await?)
    }

    fn decide(
        &self,
        records: &mut TricksAndSports,
        context: &DecisionContext,
    ) -> RiderResult<Vec<ListCreated>> {
        let mut tracked = records.tricks.catch_up(context)?;
        self.lists.iter().map(|list| list.create(records, &mut tracked, context)).collect()
    }
}
