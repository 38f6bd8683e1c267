//! Spots.

use anyhow::Result;
use bson::Document;

use super::{DESCRIPTION, ID, Kind, SPORT, Settling, TAGS};
use crate::{
    domain::{Coordinates, Sport, records::Spot, text::name_key},
    import::{
        cells::{Cells, number},
        columns::Field,
        identity::{Likeness, Match},
        points,
        summary::Summary,
    },
    store::Fields,
};

const UNNAMED: &str = "Unnamed ";
/// The app's categories, and other words for them.
const CATEGORIES: [Field; 7] = [
    ("park", "skatepark bikepark snowpark terrainpark cablepark"),
    ("street", "streetspot"),
    ("backcountry", "offpiste"),
    ("indoor", "indoorpark indoorskatepark"),
    ("diy", ""),
    ("resort", "skiresort skiarea"),
    ("other", ""),
];

pub struct Spots {
    sports: Vec<Sport>,
}

impl Kind for Spots {
    type Record = Spot;
    const NOUN: &str = "spot";
    const PLURAL: &str = "spots";
    const FIELDS: &[&[Field]] = &[
        &[
            ID,
            (
                "name",
                "spotname parkname resortname skateparkname sitename placename facilityname \
                 locationname title spot resort skiarea skiresort skatepark park nom nombre naam",
            ),
        ],
        points::FIELDS,
        &[
            SPORT,
            ("category", "type spottype kind"),
            DESCRIPTION,
            TAGS,
            ("rating", "stars"),
            ("website", "websites url link web homepage contactwebsite"),
            ("image", "imageurl photo photourl picture"),
        ],
    ];

    fn settle(mut file: Settling) -> Result<Self> {
        file.settle_points()?;
        if !points::is_present(file.columns) {
            file.columns.require("latitude")?;
        }
        // A map export may have no names at all. In a table, the name is in some other column.
        if !file.columns.is_centre("lonlat") && !file.columns.unused().is_empty() {
            let is_waived =
                file.options.map.iter().any(|(field, it)| field == "name" && it.is_empty());
            file.columns.require("name").or_else(|missing| match is_waived {
                true => Ok(()),
                false => {
                    Err(anyhow::anyhow!("{missing}, or say that there is none with --map name="))
                }
            })?;
        }
        file.note_missing_sport();
        if file.values("rating").iter().any(|it| number(&it.1).is_some_and(|it| it > 5.0)) {
            file.columns.forget("rating");
            file.notes.push("Ratings are left out, because their scale is not 0 to 5.".into());
        }
        Ok(Self { sports: file.options.sports.clone() })
    }

    fn read(&mut self, cells: &mut Cells) -> Result<Spot, String> {
        let place = points::place(cells)?;
        place.coordinates.ok_or("it has no coordinates")?;
        let sports = cells.sports(&self.sports);
        let mut tags = cells.list("tags");
        let stated = cells.label("category");
        let category = stated.as_deref().and_then(category);
        tags.extend(stated.filter(|_| category.is_none()));
        let name = cells.label("name").unwrap_or_else(|| label(category, &sports));
        let is_rating = |text: &str| number(text).filter(|it| (0.0..=5.0).contains(it));
        Ok(Spot {
            category: category.or_else(|| usual_category(&name, &sports)).map(Into::into),
            name,
            place,
            sports,
            tags,
            rating: cells.parsed("rating", "a number from 0 to 5", is_rating),
            description: cells.text("description"),
            website: cells.link("website"),
            image_url: cells.link("image"),
            ..Spot::default()
        })
    }

    fn likeness(spot: &Spot) -> Likeness {
        let point = spot.place.coordinates;
        Likeness {
            // The label follows from --sport, which may differ from one run to the next.
            name: if spot.name.starts_with(UNNAMED) { String::new() } else { name_key(&spot.name) },
            detail: point
                .map(|at| format!("{:.7} {:.7}", at.latitude(), at.longitude()))
                .unwrap_or_default(),
            point,
        }
    }

    fn is_turned_down(spot: &Document) -> bool {
        let status = spot.text("approvalStatus");
        status.is_some_and(|status| !["approved", "pending", "private"].contains(&&*status))
    }

    fn finish(self, matches: &mut [Match<Spot>], _: &[Spot], _: &mut Summary) {
        matches.iter_mut().for_each(|it| it.record.id.clone_from(&it.id));
    }

    fn point(spot: &Spot) -> Option<Coordinates> {
        spot.place.coordinates
    }
}

fn category(text: &str) -> Option<&'static str> {
    let key = name_key(text);
    let means =
        |(name, others): &Field| *name == key || others.split_whitespace().any(|it| it == key);
    CATEGORIES.into_iter().find(means).map(|category| category.0)
}

fn is_on_snow(sports: &[Sport]) -> bool {
    !sports.is_empty() && sports.iter().all(|it| matches!(it, Sport::Skiing | Sport::Snowboarding))
}

fn label(category: Option<&str>, sports: &[Sport]) -> String {
    let what = match (category, sports.first()) {
        (Some("street"), _) => "street spot",
        (Some("diy"), _) => "DIY spot",
        (Some("backcountry" | "other"), _) => "spot",
        _ if is_on_snow(sports) => "ski area",
        _ if sports.contains(&Sport::Skateboarding) => "skatepark",
        (_, Some(Sport::Scooter | Sport::Rollerblading)) => "skatepark",
        (_, Some(Sport::Surfing)) => "surf spot",
        (_, Some(Sport::Bmx)) => "BMX spot",
        _ => "spot",
    };
    format!("{UNNAMED}{what}")
}

/// Only where the sport or the name leaves little doubt.
fn usual_category(name: &str, sports: &[Sport]) -> Option<&'static str> {
    let key = name_key(name);
    let is_park = ["skatepark", "bikepark", "skateplaza"].iter().any(|word| key.contains(word));
    is_park.then_some("park").or(is_on_snow(sports).then_some("resort"))
}
