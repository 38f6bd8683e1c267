//! The steps that `import` and `seed --world` share, from a file's records to writing them.

use anyhow::{Context, Result};
use indicatif::ProgressBar;

use crate::{
    import::{Draft, ImportOptions, Plan, kinds::RecordReader, seed, tally},
    records::catalog::ExistingRecord,
    store::Store,
};

/// Checks the store. A SQLite file is also made and seeded, as the server would on its first run.
/// MongoDB may be the app's live database, so nothing is made there before a yes.
pub async fn get_ready_to_plan(store: &Store, is_dry_run: bool) -> Result<()> {
    store.check().await?;
    if store.is_sqlite() && !is_dry_run {
        store.prepare().await?;
        seed::follow_release(store).await?;
    }
    Ok(())
}

pub async fn make_plan<R: RecordReader>(
    store: &Store,
    draft: Draft<R>,
    options: &ImportOptions,
) -> Result<Plan<R::Record>> {
    let existing =
        if store.exists()? { ExistingRecord::load_all(store).await? } else { seed::once_seeded()? };
    Ok(Plan::new(draft, existing, options))
}

/// Writes with a progress bar, and prints what became of the records.
pub async fn write_plan<R: RecordReader>(store: &Store, plan: Plan<R::Record>) -> Result<()> {
    let progress = ProgressBar::new(plan.writes() as u64);
    let written = plan.write(store, |count| progress.inc(count as u64)).await;
    progress.finish_and_clear();
    let outcomes = written.context("the import stopped part-way; run it again to finish")?;
    println!("{} in the {}.", tally(&outcomes, R::NOUN), store.describe());
    Ok(())
}
