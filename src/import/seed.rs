//! Loading the starter catalogue. It only ever adds: what people or the app wrote stays as it is.

use std::collections::HashMap;

use bson::{Document, doc};

use crate::{
    domain::{Coordinates, Result, records::Trick, text::name_key},
    starter,
    store::{Change, Collection, Fields, Query, Session, Store, Work, shapes::Writable},
};

const MARKER: &str = "starter";
/// Starter coordinates are rough, and a resort is large.
const SAME_SPOT_KM: f64 = 10.0;

#[derive(Default)]
pub struct Added {
    pub tricks: usize,
    pub spots: usize,
    pub films: usize,
}

/// Seeds a SQLite file that has never been seeded. MongoDB may be the app's, so it never is.
pub async fn if_new(store: &Store) -> Result<()> {
    if store.is_sqlite() && !is_seeded(&mut store.session().await?).await? {
        seed(store).await?;
    }
    Ok(())
}

/// What a new SQLite file will hold.
pub fn documents(collection: Collection) -> Result<Vec<Document>> {
    Ok(match collection {
        Collection::Tricks => starter::tricks()?.iter().map(Writable::write).collect(),
        Collection::Spots => starter::spots()?.iter().map(Writable::write).collect(),
        Collection::Films => starter::films()?.iter().map(Writable::write).collect(),
        _ => Vec::new(),
    })
}

async fn is_seeded(session: &mut Session) -> Result<bool> {
    Ok(!session.find(Query::WithIds(Collection::Meta, &[MARKER.into()])).await?.is_empty())
}

pub async fn seed(store: &Store) -> Result<Added> {
    let mut documents = new_tricks(store).await?;

    // Unapproved spots count too: seeding must not bring back one that was turned down.
    let mut places: HashMap<_, Vec<_>> = HashMap::new();
    let mut note = |spot: Document| {
        let point = spot.number("latitude").zip(spot.number("longitude"));
        let point = point.and_then(|(latitude, longitude)| Coordinates::parse(latitude, longitude));
        places.entry(name_key(&spot.text("name").unwrap_or_default())).or_default().push(point);
    };
    store.scan(Collection::Spots, Some(&["name", "latitude", "longitude"]), &mut note).await?;
    for spot in starter::spots()? {
        let is_there = |point: &Option<Coordinates>| {
            point.zip(spot.place.coordinates).is_none_or(|(a, b)| a.km_to(b) < SAME_SPOT_KM)
        };
        if !places.get(&name_key(&spot.name)).is_some_and(|points| points.iter().any(is_there)) {
            documents.push((Collection::Spots, spot.write()));
        }
    }

    let mut titles = Vec::new();
    let mut note = |film: Document| {
        titles.extend(["title", "slug"].map(|it| film.text(it).map(|it| name_key(&it))))
    };
    store.scan(Collection::Films, Some(&["title", "slug"]), &mut note).await?;
    let films =
        starter::films()?.into_iter().filter(|it| !titles.contains(&Some(name_key(&it.title))));
    documents.extend(films.map(|film| (Collection::Films, film.write())));

    for collection in [Collection::Tricks, Collection::Spots, Collection::Films] {
        store.create(collection).await;
    }
    store.transact("mcp:seed", super::deadline(), &Insert(documents)).await
}

/// A starter trick that the store has under any of its names is left out, and edges go to that one.
async fn new_tricks(store: &Store) -> Result<Vec<(Collection, Document)>> {
    let stored: Vec<Trick> = store.catalog().await?;
    let aliases = stored.iter().flat_map(|trick| trick.aliases.iter().map(move |it| (it, trick)));
    // Names come last, so that they win.
    let known: HashMap<_, _> = (aliases.chain(stored.iter().map(|trick| (&trick.name, trick))))
        .map(|(name, trick)| ((trick.sport, name_key(name)), &trick.id))
        .collect();
    let mut stand_ins = HashMap::new();
    let mut tricks = starter::tricks()?;
    tricks.retain(|trick| {
        let same = trick.names().find_map(|it| known.get(&(trick.sport, name_key(it))));
        stand_ins.extend(same.map(|id| (trick.id.clone(), *id)));
        same.is_none()
    });
    for edge in tricks.iter_mut().flat_map(|trick| &mut trick.prerequisites) {
        if let Some(id) = stand_ins.get(&edge.trick_id) {
            edge.trick_id.clone_from(id);
        }
    }
    Ok(tricks.iter().map(|trick| (Collection::Tricks, trick.write())).collect())
}

/// Skips ids that are taken: by a starter record that has been renamed, or by a seeder just ahead.
struct Insert(Vec<(Collection, Document)>);

impl Work for Insert {
    type Output = Added;

    async fn run(&self, session: &mut Session) -> Result<(Vec<Change>, Added)> {
        let (mut changes, mut added) = (Vec::new(), Added::default());
        let Added { tricks, spots, films } = &mut added;
        for (collection, count) in
            [(Collection::Tricks, tricks), (Collection::Spots, spots), (Collection::Films, films)]
        {
            let documents = self.0.iter().filter(|it| it.0 == collection).map(|it| &it.1);
            let ids: Vec<_> = documents.clone().filter_map(|document| document.id("_id")).collect();
            let taken = session.by_id(collection, &ids).await?;
            for document in
                documents.filter(|new| new.id("_id").is_some_and(|id| !taken.contains_key(&id)))
            {
                let mut document = document.clone();
                document.insert("createdAt", bson::DateTime::now());
                document.insert("mcpImport", doc! { "source": "starter (model-written)" });
                changes.push(Change::Insert(collection, document));
                *count += 1;
            }
        }
        if !is_seeded(session).await? {
            changes.push(Change::Insert(Collection::Meta, doc! { "_id": MARKER }));
        }
        Ok((changes, added))
    }
}
