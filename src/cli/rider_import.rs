//! `rider import`: put a rider's own checklist on their lists.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Mutex, PoisonError},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use encoding_rs::Encoding;

use super::{
    import::{column_mapping, encoding},
    parsers::rider_id,
    plans::get_ready_to_plan,
    service::CompanionFlag,
    store::StoreFlags,
};
use crate::{
    catalog::Snapshot,
    domain::{
        Failure, RiderId, Sport, Vocabulary, Zone,
        limits::{self, NAME_CHARS, NOTES_CHARS},
        text::{counted, title_key},
    },
    import::{
        ColumnMapping, DateOrder, ImportOptions,
        checklist::{Checklist, ChecklistEntry, read_checklist},
    },
    records::catalog::batch_deadline,
    rider::{
        Rider, RiderError, StoredReply, WriteRequest,
        lists::{CreateList, CreateLists, DEFAULT_LIST_TITLE, ListCreated, NewTrick, TrickBatch},
    },
};

const MAX_LINES_SHOWN: usize = 50;

#[derive(Args)]
pub struct RiderImportCommand {
    /// The rider's id
    #[arg(value_parser = rider_id)]
    id: RiderId,
    /// CSV, a spreadsheet, Markdown or plain text
    file: PathBuf,
    /// The sport of tricks that the file gives none
    #[arg(long, value_parser = Sport::choose)]
    sport: Option<Sport>,
    /// Put every trick on this list [default: the file's own lists, or My Tricks]
    #[arg(long, value_parser = list_title)]
    list: Option<String>,
    /// Read a field from this column, or with FIELD= from none. Can be repeated
    #[arg(long, value_name = "FIELD=COLUMN", value_parser = column_mapping)]
    map: Vec<ColumnMapping>,
    /// The first row of a sheet is a trick, whatever it looks like
    #[arg(long)]
    no_header: bool,
    /// Such as windows-1252 or shift_jis. A byte-order mark overrides it
    #[arg(long, default_value = "utf-8", value_parser = encoding)]
    encoding: &'static Encoding,
    /// How to read a date such as 04/07/2021, if the file does not show it
    #[arg(long)]
    date_order: Option<DateOrder>,
    /// Print each trick as it was understood, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    companion: CompanionFlag,
    #[command(flatten)]
    store: StoreFlags,
}

/// The entries of the file that go on one list.
struct ListEntries {
    title: String,
    person: Option<String>,
    entries: Vec<ChecklistEntry>,
}

impl RiderImportCommand {
    pub async fn run(self) -> Result<()> {
        let options = ImportOptions {
            encoding: self.encoding,
            has_header_row: !self.no_header,
            sports: self.sport.into_iter().collect(),
            mappings: self.map.clone(),
            date_order: self.date_order,
            ..ImportOptions::for_file(self.file.clone())
        };
        let cannot_import = || format!("cannot import {}", self.file.display());
        let Checklist { entries, summary } =
            read_checklist(&options).with_context(cannot_import)?;
        let lists = self.group_by_list(entries).with_context(cannot_import)?;
        print!("{summary}");
        if self.dry_run {
            lists.iter().for_each(print_as_understood);
            println!("Dry run, so nothing was written.");
            return Ok(());
        }

        let store = self.store.connect().await?;
        get_ready_to_plan(&store, false).await?;
        store.prepare().await?;
        let catalog = Snapshot::load(&store).await?;
        let write =
            CreateLists { lists: lists.iter().map(|list| list.to_write(&catalog)).collect() };
        let rider = self.companion.open_rider(&store, self.id.clone(), catalog);
        let created = commit(&rider, &write).await.with_context(cannot_import)?;
        for (list, created) in lists.iter().zip(&created) {
            print_outcome(list, created);
        }
        Ok(())
    }

    /// The lists are in the order in which the file first has them.
    fn group_by_list(&self, entries: Vec<ChecklistEntry>) -> Result<Vec<ListEntries>> {
        let max_tricks = limits::TRICKS_PER_RIDER;
        ensure!(entries.len() <= max_tricks, "a rider can have {max_tricks} tricks at most");
        let mut lists: Vec<ListEntries> = Vec::new();
        let mut positions = HashMap::new();
        for entry in entries {
            // One student's tricks must not end up on another's list, or on the rider's own.
            let title = match &entry.person {
                Some(person) => entry.list.as_ref().unwrap_or(person),
                None => {
                    self.list.as_deref().or(entry.list.as_deref()).unwrap_or(DEFAULT_LIST_TITLE)
                }
            };
            let key = (title_key(title), entry.person.as_deref().map(title_key));
            let position = *positions.entry(key).or_insert(lists.len());
            if position == lists.len() {
                let person = entry.person.clone();
                let is_taken = lists.iter().any(|list| title_key(&list.title) == title_key(title));
                let owner = person.as_deref().unwrap_or("mine");
                let title = if is_taken { format!("{title} ({owner})") } else { title.to_owned() };
                lists.push(ListEntries { title, person, entries: Vec::new() });
            }
            ensure!(lists.len() <= limits::LISTS_PER_RIDER, explain(RiderError::TooManyLists));
            if let Some(list) = lists.get_mut(position) {
                list.entries.push(entry);
            }
        }
        Ok(lists)
    }
}

impl ListEntries {
    fn to_write(&self, catalog: &Snapshot) -> CreateList {
        let tricks = self.entries.iter().map(|entry| new_trick(entry, catalog)).collect();
        CreateList {
            title: self.title.clone(),
            is_public: self.entries.iter().all(|entry| entry.is_public),
            person: self.person.clone(),
            tricks: TrickBatch { tricks },
        }
    }
}

/// A spot that is not exactly one of the catalogue's is kept in the notes, in the rider's words.
fn new_trick(entry: &ChecklistEntry, catalog: &Snapshot) -> NewTrick {
    let by_id = entry.spot_id.as_ref().filter(|id| catalog.spots.get(id).is_some()).cloned();
    let by_name = || match catalog.spots.named(entry.spot.as_ref()?).as_slice() {
        [only] => Some(only.id.clone()),
        _ => None,
    };
    let spot_id = by_id.or_else(by_name);

    let mut notes: Vec<String> = entry.notes.iter().cloned().collect();
    if let Some(spot) = entry.spot.as_ref().filter(|_| spot_id.is_none()) {
        notes.push(format!("Spot: {spot}"));
    }
    let notes: String = notes.join("\n").chars().take(NOTES_CHARS).collect();
    NewTrick {
        name: entry.name.clone(),
        sport: entry.sport,
        status: entry.status,
        landed_on: entry.landed_on,
        notes: Some(notes).filter(|notes| !notes.is_empty()),
        clip_url: entry.clip_url.clone(),
        spot_id,
    }
}

async fn commit(rider: &Rider, write: &CreateLists) -> Result<Vec<ListCreated>> {
    // A write returns only the reply that its receipt keeps, so the details are caught on the way.
    let created = Mutex::new(Vec::new());
    let describe = |lists: Vec<ListCreated>| {
        let added = lists.iter().flat_map(|list| &list.tricks).filter(|trick| trick.is_new).count();
        *created.lock().unwrap_or_else(PoisonError::into_inner) = lists;
        let message = format!("Imported {} from a file.", counted(added, "trick"));
        Ok(StoredReply { message, fields: serde_json::Map::new() })
    };
    let request = WriteRequest {
        action: "rider import",
        idempotency: None,
        deadline: batch_deadline(),
        describe: &describe,
        explain,
    };
    if let Some(change_id) = rider.write(write, request).await?.change_id {
        println!("undo_change takes this import back, with the change_id {change_id}.");
    }
    Ok(created.into_inner().unwrap_or_else(PoisonError::into_inner))
}

fn explain(error: RiderError) -> Failure {
    Failure::invalid(match error {
        RiderError::Failed(failure) => return failure,
        RiderError::AmbiguousCatalogTrick { name, .. }
        | RiderError::AmbiguousListedTrick { name, .. } => {
            format!(
                "{name:?} is a trick in several sports; add --sport, or a column or heading for the sport"
            )
        }
        RiderError::ExistingListIsPublic { title } => {
            format!("the rider's list {title:?} is public; name another with --list")
        }
        RiderError::ExistingListIsAnothers { title } => {
            format!("the rider's list {title:?} is not that person's; give the list another title")
        }
        RiderError::TooManyLists => {
            format!("a rider can have {} lists at most; use --list", limits::LISTS_PER_RIDER)
        }
        RiderError::TooManyTricksOnList => {
            format!("a list can have {} tricks at most; split it", limits::TRICKS_PER_LIST)
        }
        RiderError::TooManyLandings => format!(
            "a rider's history holds {} landings at most, with {} bytes of names",
            limits::HISTORY_ITEMS_PER_RIDER,
            limits::NAMES_BYTES_PER_HISTORY
        ),
        RiderError::TooManyTricks => {
            format!("a rider can have {} tricks at most", limits::TRICKS_PER_RIDER)
        }
        RiderError::NamesTooLong => {
            format!("a rider's tricks can have {} bytes of names", limits::NAMES_BYTES_PER_RIDER)
        }
        RiderError::TooManyNames => {
            format!("a rider can have {} different tricks at most", limits::NAMES_PER_RIDER)
        }
        RiderError::TooManyNotes => {
            format!("a rider can have {} bytes of notes at most", limits::NOTES_BYTES_PER_RIDER)
        }
        RiderError::LandingInFuture => "a landing's date is in the future".to_owned(),
        other => return Failure::internal(format!("{other:?}")),
    })
}

fn print_as_understood(list: &ListEntries) {
    println!("{:?}:", list.title);
    for entry in &list.entries {
        let mut parts = vec![format!("{:?}", entry.name)];
        parts.extend(entry.sport.map(|sport| sport.name().to_owned()));
        parts.extend(entry.status.map(|status| status.name().to_owned()));
        parts.extend(entry.landed_on.and_then(|date| date.text(&Zone::default())));
        let texts = [("at", &entry.spot), ("clip", &entry.clip_url), ("notes", &entry.notes)];
        for (label, text) in texts {
            parts.extend(text.as_ref().map(|text| format!("{label} {text:?}")));
        }
        println!("  line {}: {}", entry.line, parts.join(", "));
    }
}

fn print_outcome(list: &ListEntries, created: &ListCreated) {
    let added = created.tricks.iter().filter(|trick| trick.is_new).count();
    let already_there = created.tricks.len() - added;
    let title = &created.title;
    println!("{title:?}: {} added, {already_there} already there.", counted(added, "trick"));

    let mut remarks = Vec::new();
    for (entry, trick) in list.entries.iter().zip(&created.tricks) {
        let start = format!("  line {}: {:?}", entry.line, entry.name);
        if !trick.is_new && entry.status.is_some_and(|status| status != trick.status) {
            remarks
                .push(format!("{start} is already there as {}, and stays so", trick.status.name()));
        } else if trick.is_new && !trick.is_linked {
            remarks.push(format!("{start} is kept as written, with no link to the catalogue"));
        }
    }
    for remark in remarks.iter().take(MAX_LINES_SHOWN) {
        println!("{remark}");
    }
    if remarks.len() > MAX_LINES_SHOWN {
        println!("  and {} more", remarks.len() - MAX_LINES_SHOWN);
    }
}

fn list_title(text: &str) -> Result<String, String> {
    let title = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if title.is_empty() || title.chars().count() > NAME_CHARS {
        return Err(format!("it must have 1 to {NAME_CHARS} characters"));
    }
    Ok(title)
}
