//! `import`: load a file into the catalogue.

use std::{collections::HashMap, path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail};
use bson::{Document, doc};
use clap::Args;
use serde_json::Value;

use super::store::StoreFlags;
use crate::{
    domain::{
        self, Coordinates, Digest, Sport, Vocabulary,
        records::{Edge, Place, Spot, Trick},
        text::{name_key, slug},
    },
    import::seed,
    store::{Change, Collection, Fields, Query, Session, Work, shapes::Writable},
};

#[derive(Args)]
pub struct Import {
    #[arg(value_parser = ["spots", "tricks"])]
    kind: String,
    file: PathBuf,
    #[arg(long, value_parser = Sport::choose)]
    sport: Option<Sport>,
    #[arg(long, value_name = "FIELD=COLUMN")]
    map: Vec<String>,
    #[arg(long = "where", value_name = "FIELD=VALUE")]
    filters: Vec<String>,
    #[arg(long)]
    credit: Option<String>,
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    store: StoreFlags,
}

impl Import {
    pub async fn run(self) -> Result<()> {
        let store = self.store.connect().await?;
        store.prepare().await?;
        seed::if_new(&store).await?;
        let (collection, mut documents) = match self.kind.as_str() {
            "spots" => (Collection::Spots, self.spots()?),
            _ => (Collection::Tricks, self.tricks(&store.catalog().await?)?),
        };
        for document in &mut documents {
            document.insert("mcpImport", doc! { "credit": &self.credit });
        }
        let mut added = 0;
        for batch in documents.chunks(500) {
            let deadline = tokio::time::Instant::now() + Duration::from_secs(60);
            added += store.transact("mcp:import", deadline, &Insert(collection, batch)).await?;
        }
        println!("Added {added} {}.", self.kind);
        Ok(())
    }

    fn spots(&self) -> Result<Vec<Document>> {
        let mut documents = Vec::new();
        for row in csv::Reader::from_path(&self.file)?.deserialize() {
            let row: HashMap<String, String> = row?;
            let cell = |names: &[&str]| {
                let mapped = self.map.iter().filter_map(|it| it.split_once('='));
                let mapped = mapped.filter(|it| names.contains(&it.0)).map(|it| it.1);
                let found = mapped.chain(names.iter().copied()).find_map(|name| row.get(name));
                found.filter(|it| !it.is_empty()).cloned()
            };
            let mut filters = self.filters.iter().filter_map(|it| it.split_once('='));
            if !filters.all(|(field, value)| row.get(field).is_some_and(|it| it == value)) {
                continue;
            }
            let latitude = cell(&["latitude", "lat"]).context("no latitude")?;
            let longitude = cell(&["longitude", "lon", "lng"]).context("no longitude")?;
            let name = cell(&["name"]).unwrap_or("Unnamed spot".into());
            let own_id = cell(&["id"]).unwrap_or_default();
            let spot = Spot {
                id: Digest::of(&[&own_id, &name, &latitude, &longitude]).hex(12),
                name,
                place: Place {
                    city: cell(&["city", "locality"]),
                    state: cell(&["state", "region"]),
                    country: cell(&["country"]),
                    coordinates: Coordinates::parse(latitude.parse()?, longitude.parse()?),
                },
                description: cell(&["description"]),
                sports: self.sport.into_iter().collect(),
                ..Spot::default()
            };
            documents.push(spot.write());
        }
        Ok(documents)
    }

    fn tricks(&self, stored: &[Trick]) -> Result<Vec<Document>> {
        let Some(sport) = self.sport else { bail!("give --sport") };
        let rows: Vec<Value> = serde_json::from_slice(&std::fs::read(&self.file)?)?;
        let text = |row: &Value, field| row.get(field).and_then(Value::as_str).map(str::to_owned);
        let mut ids = HashMap::new();
        let mut fresh = Vec::new();
        for row in &rows {
            let whole = text(row, "name").context("no name")?;
            let mut names = whole.split(['(', ')']).map(str::trim).filter(|it| !it.is_empty());
            let name = names.next().context("no name")?.to_owned();
            let key = name_key(&name);
            let twin = (stored.iter())
                .find(|it| it.sport == Some(sport) && it.names().any(|it| name_key(it) == key));
            let id = twin.map_or(Digest::of(&[sport.name(), &key]).hex(12), |it| it.id.clone());
            ids.extend(text(row, "id").map(|own| (name_key(&own), id.clone())));
            ids.insert(key, id.clone());
            let trick = Trick {
                id,
                slug: Some(slug(&name)),
                name,
                aliases: names.map(Into::into).collect(),
                category: Some(sport.category().into()),
                description: text(row, "description"),
                ..Trick::default()
            };
            fresh.extend(twin.is_none().then_some((row, trick)));
        }
        let link = |(row, mut trick): (&Value, Trick)| {
            let needs = row.get("prerequisites").and_then(Value::as_array).into_iter().flatten();
            let needs = needs.filter_map(|it| ids.get(&name_key(it.as_str()?)));
            trick.prerequisites = needs.cloned().map(Edge::to).collect();
            trick.write()
        };
        Ok(fresh.into_iter().map(link).collect())
    }
}

struct Insert<'a>(Collection, &'a [Document]);

impl Work for Insert<'_> {
    type Output = usize;

    async fn run(&self, session: &mut Session) -> domain::Result<(Vec<Change>, usize)> {
        let ids: Vec<_> = self.1.iter().filter_map(|it| it.id("_id")).collect();
        let taken = session.find(Query::WithIds(self.0, &ids)).await?;
        let mut taken: std::collections::HashSet<_> = taken.iter().map(|it| it.id("_id")).collect();
        let fresh = self.1.iter().filter(|it| taken.insert(it.id("_id")));
        let changes: Vec<_> = fresh.map(|it| Change::Insert(self.0, it.clone())).collect();
        let count = changes.len();
        Ok((changes, count))
    }
}
