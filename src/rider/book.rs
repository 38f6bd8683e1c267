//! A rider's lists and the tricks on them, as one thing to read and edit.
//!
//! The app joins a list to its rows in two ways, through the list's array and through each row's
//! `list_id`, and old data has them disagree. A trick is on a list if either says so.

use std::borrow::Cow;

use ahash::{HashMap, HashMapExt, HashSet, HashSetExt};
use jiff::Timestamp;

use super::write::Edits;
use crate::{
    domain::{
        Digest, Failure, Result, RiderId,
        limits::{LISTS_PER_RIDER, TRICKS_PER_LIST},
        text::name_key,
    },
    store::{
        Collection, Record, Session, Step,
        owned::{List, NewRow, Row, TrickEdit, TrickFields},
    },
};

pub struct Book {
    /// Oldest first.
    lists: Vec<List>,
    /// Only those of the lists that were opened.
    rows: Vec<Row>,
    row_by_id: HashMap<String, usize>,
    rows_by_list: HashMap<String, Vec<usize>>,
    twins: Vec<String>,
}

/// A trick on a list.
pub struct Item<'a> {
    pub id: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub fields: TrickFields<'a>,
    pub list: &'a List,
    pub home: Home,
}

/// Where an item is stored. It holds until an item is removed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home {
    Row(usize),
    /// In the list's own array, because its row is missing.
    Copy {
        list: usize,
        position: usize,
    },
}

impl Book {
    /// All the lists, with none of their tricks until [`Self::open`].
    pub async fn read(session: &mut Session, rider: &RiderId) -> Result<Self> {
        Ok(Self {
            lists: session.owned(rider).await?,
            rows: Vec::new(),
            row_by_id: HashMap::new(),
            rows_by_list: HashMap::new(),
            twins: Vec::new(),
        })
    }

    pub async fn read_whole(session: &mut Session, rider: &RiderId) -> Result<Self> {
        Self::read(session, rider).await?.open(session, |_| true).await
    }

    pub async fn open(
        mut self,
        session: &mut Session,
        wanted: impl Fn(&List) -> bool,
    ) -> Result<Self> {
        let opened: Vec<_> = self.lists.iter().filter(|list| wanted(list)).collect();
        self.rows =
            session.rows_of(&opened.iter().map(|list| list.id()).collect::<Vec<_>>()).await?;

        let found: HashSet<_> = self.rows.iter().map(Row::id).collect();
        let held = opened.iter().flat_map(|list| list.entries()).filter_map(|entry| entry.row_id);
        let missing: HashSet<_> = held.filter(|id| !found.contains(id.as_str())).collect();
        let mut strays = session.rows_by_id(&Vec::from_iter(missing)).await?;
        // Anyone can put any id in their own array, so that alone does not make a row theirs.
        let elsewhere = strays.iter().filter_map(Row::list_id).filter(|id| self.list(id).is_none());
        let foreign = session.lists_that_exist(&elsewhere.collect::<Vec<_>>()).await?;
        strays.retain(|row| row.list_id().is_none_or(|id| !foreign.contains(&id)));

        self.rows.extend(strays);
        self.rows.sort_by(|a, b| a.id().cmp(b.id()));
        self.index_rows();
        Ok(self)
    }

    fn index_rows(&mut self) {
        self.row_by_id.clear();
        self.row_by_id.reserve(self.rows.len());
        self.rows_by_list.clear();
        for (index, row) in self.rows.iter().enumerate().filter(|(_, row)| row.exists()) {
            self.row_by_id.insert(row.id().to_owned(), index);
            self.rows_by_list.entry(row.list_id().unwrap_or_default()).or_default().push(index);
        }
    }

    pub fn lists(&self) -> impl Iterator<Item = &List> + Clone {
        self.lists.iter().filter(|list| list.exists())
    }

    /// The rows of the opened lists, as they are stored.
    pub fn row_documents(&self) -> Vec<bson::Document> {
        self.rows.iter().map(|row| row.document().clone()).collect()
    }

    pub fn list(&self, id: &str) -> Option<&List> {
        self.lists().find(|list| list.id() == id)
    }

    pub fn list_mut(&mut self, id: &str) -> Result<&mut List> {
        let list = self.lists.iter_mut().find(|list| list.id() == id);
        list.ok_or_else(|| Failure::internal("a list vanished from its book"))
    }

    pub fn lists_named(&self, name: &str) -> impl Iterator<Item = &List> + use<'_> {
        let key = name_key(name);
        self.lists().filter(move |list| name_key(&list.name()) == key)
    }

    /// In the order of the list's array, and then the rows that only point at the list.
    pub fn items(&self, list_id: &str) -> Vec<Item<'_>> {
        let mut lists = self.lists.iter().enumerate();
        let Some((number, list)) = lists.find(|(_, list)| list.id() == list_id) else {
            return vec![];
        };
        let from_row = |index: usize, copy: Option<TrickFields>| {
            let row = self.rows.get(index)?;
            let name = row.fields().name().or_else(|| Some(copy?.name()?.into_owned().into()));
            let name = name.unwrap_or("Unnamed trick".into());
            Some(Item {
                id: row.id().into(),
                name,
                fields: row.fields(),
                list,
                home: Home::Row(index),
            })
        };
        let mut items = Vec::with_capacity(2 * list.entries().len());
        let mut namesakes: HashMap<_, usize> = HashMap::new();
        for (position, entry) in list.entries().enumerate() {
            if let Some(&index) = entry.row_id.as_ref().and_then(|id| self.row_by_id.get(id)) {
                items.extend(from_row(index, entry.copy));
            } else if let Some((fields, name)) = entry.copy.and_then(|it| Some((it, it.name()?))) {
                let id = entry.row_id.unwrap_or_else(|| {
                    let nth =
                        namesakes.entry(name.clone()).and_modify(|nth| *nth += 1).or_default();
                    Digest::of(&[list_id, &name, &nth.to_string()]).hex(12)
                });
                let home = Home::Copy { list: number, position };
                items.push(Item { id: id.into(), name, fields, list, home });
            }
        }
        let pointing = self.rows_by_list.get(list_id).into_iter().flatten();
        items.extend(pointing.filter_map(|&index| from_row(index, None)));
        let mut seen = HashSet::with_capacity(items.len());
        items.retain(|item| seen.insert(item.home));
        items
    }

    pub fn all_items(&self) -> impl Iterator<Item = Item<'_>> {
        self.lists().flat_map(|list| self.items(list.id()))
    }

    pub fn edit(&mut self, home: Home) -> Result<TrickEdit<'_>> {
        let edit = match home {
            Home::Row(index) => self.rows.get_mut(index).map(Row::edit_fields),
            Home::Copy { list, position } => {
                self.lists.get_mut(list).and_then(|list| list.edit_copy(position))
            }
        };
        edit.ok_or_else(|| Failure::internal("a trick vanished from its book"))
    }

    /// Returns the new list's id.
    pub fn add_list(&mut self, list: List) -> Result<String> {
        let id = list.id().to_owned();
        self.lists.push(list);
        self.check_list_count().map(|()| id)
    }

    /// Returns the new row's id. [`Self::check_length`] comes after the last of a batch.
    pub fn add_trick(&mut self, list_id: &str, trick: &NewRow, now: Timestamp) -> Result<String> {
        let row = Row::new(list_id, trick, now);
        let id = row.id().to_owned();
        self.list_mut(list_id)?.push(&row);
        self.row_by_id.insert(id.clone(), self.rows.len());
        self.rows.push(row);
        Ok(id)
    }

    pub fn check_list_count(&self) -> Result<()> {
        if self.lists().count() > LISTS_PER_RIDER {
            let message = format!("A rider can have {LISTS_PER_RIDER} lists. Delete one first.");
            return Err(Failure::over_limit(message));
        }
        Ok(())
    }

    pub fn check_length(&self, list_id: &str) -> Result<()> {
        if self.items(list_id).len() > TRICKS_PER_LIST {
            let message = format!("A list holds {TRICKS_PER_LIST} tricks. Use another list.");
            return Err(Failure::over_limit(message));
        }
        Ok(())
    }

    /// A row that another of the rider's lists also shows stays, on that list.
    pub fn remove_tricks(
        &mut self,
        list_id: &str,
        homes: impl IntoIterator<Item = Home>,
    ) -> Result<()> {
        let others: Vec<_> = self.lists.iter().filter(|list| list.id() != list_id).collect();
        let holders: HashMap<_, _> = (others.iter())
            .flat_map(|list| list.entries().filter_map(|entry| Some((entry.row_id?, list.id()))))
            .collect();
        let (mut row_ids, mut positions) = (HashSet::new(), HashSet::new());
        for home in homes {
            let row = match home {
                Home::Row(index) => self.rows.get_mut(index),
                Home::Copy { position, .. } => {
                    positions.insert(position);
                    None
                }
            };
            let Some(row) = row else { continue };
            row_ids.insert(row.id().to_owned());
            let owner = row.list_id();
            if !others.iter().any(|list| Some(list.id()) == owner.as_deref()) {
                match holders.get(row.id()) {
                    Some(holder) => row.move_to(holder),
                    None => row.delete(),
                }
            }
        }
        self.list_mut(list_id)?.remove_entries(|position, entry| {
            positions.contains(&position)
                || entry.row_id.as_ref().is_some_and(|it| row_ids.contains(it))
        });
        self.index_rows();
        Ok(())
    }

    /// Lets an undo bring this record back beside a namesake, as it has one now.
    pub fn note_twin(&mut self, id: &str) {
        self.twins.push(id.to_owned());
    }

    /// `None` if the records are no longer as the write left them.
    pub fn reverse(&mut self, steps: &[Step]) -> Option<()> {
        for step in steps {
            match step.collection {
                Collection::Lists => step.apply(&mut self.lists)?,
                Collection::Rows => step.apply(&mut self.rows)?,
                _ => {}
            }
        }
        self.index_rows();
        Some(())
    }

    pub fn into_edits(self) -> Edits {
        let rows = self.rows.into_iter().filter_map(Record::into_change);
        let lists = self.lists.into_iter().filter_map(Record::into_change);
        Edits { changes: rows.chain(lists).collect(), twins: self.twins }
    }
}
