//! Reading rows as spots.

use std::collections::HashSet;

use anyhow::{Result, bail};

use super::reader::{RecordReader, WholeFile};
use crate::{
    domain::{
        Coordinates, Sport, gazetteer,
        records::Spot,
        text::{counted, frozen_key, title_key},
        twins::StarterSpots,
    },
    import::{
        fields::{DESCRIPTION, ID, ImportField, SPORT, TAGS, field},
        identity::{DraftRecord, MatchKey, Ownership},
        points::{PLACE_FIELDS, choose_point_columns, has_points, read_place},
        row_fields::RowFields,
        summary::ImportSummary,
        towns::add_town,
        values::parse_number,
    },
};

/// How the name starts that we give to a spot which has none.
const UNNAMED: &str = "Unnamed ";
const MAX_RATING: f64 = 5.0;

pub struct SpotReader {
    default_sports: Vec<Sport>,
    default_category: Option<&'static str>,
    /// Whether the file is an edition of a named source, and so replaces what that said before.
    is_edition: bool,
}

impl RecordReader for SpotReader {
    type Record = Spot;
    const NOUN: &str = "spot";
    const PLURAL: &str = "spots";
    const FIELDS: &[&[ImportField]] = &[
        &[
            ID,
            field(
                "name",
                "spotname parkname resortname skateparkname sitename placename facilityname \
                 locationname routename trailname trackname pistename areaname beachname breakname \
                 title spot resort skiarea skiresort skatepark park nom nombre naam",
            ),
        ],
        PLACE_FIELDS,
        &[
            SPORT,
            field("category", "type spottype kind"),
            DESCRIPTION,
            TAGS,
            field("rating", "stars"),
            field("website", "websites url link web homepage contactwebsite"),
            field("image", "imageurl photo photourl picture"),
        ],
    ];

    fn for_file(mut file: WholeFile) -> Result<Self> {
        choose_point_columns(file.rows, file.columns)?;
        if !has_points(file.rows, file.columns) {
            bail!(file.columns.explain_missing("latitude"));
        }
        check_name_column(&file)?;
        let default_sports = file.default_sports();

        let ratings = file.values("rating");
        let mut ratings = ratings.iter().filter_map(|rating| parse_number(&rating.text));
        if ratings.any(|rating| rating > MAX_RATING) {
            file.columns.remove("rating");
            file.notes.push("Ratings are left out, because their scale is not 0 to 5.".into());
        }
        Ok(Self {
            default_sports,
            default_category: file.options.category,
            is_edition: file.options.source.is_some(),
        })
    }

    fn read_row(&mut self, row: &mut RowFields) -> Result<Spot, String> {
        let place = read_place(row)?;
        if place.coordinates.is_none() {
            return Err("it has no coordinates".into());
        }
        let sports = row.sports(&self.default_sports);

        // A category that the app lacks is kept as a tag, so that a search still finds it.
        let mut tags = row.list("tags");
        let written_category = row.label("category");
        let category = written_category.as_deref().and_then(parse_category);
        if category.is_none() {
            tags.extend(written_category);
        }
        let name = row.label("name").unwrap_or_else(|| name_for_unnamed(category, &sports));
        let category =
            category.or(self.default_category).or_else(|| infer_category(&name, &sports));

        Ok(Spot {
            name,
            category: category.map(Into::into),
            place,
            sports,
            tags,
            rating: row.parse_or_skip("rating", "a number from 0 to 5", parse_rating),
            description: row.prose("description"),
            website: row.link("website"),
            image_url: row.link("image"),
            ..Spot::default()
        })
    }

    fn match_key(spot: &Spot) -> MatchKey {
        let point = spot.place.coordinates;
        let detail = match point {
            Some(point) => format!("{:.7} {:.7}", point.latitude(), point.longitude()),
            None => String::new(),
        };
        // A name that we gave follows from --sport, which may differ from one run to the next.
        if spot.name.starts_with(UNNAMED) {
            return MatchKey { detail, point, ..MatchKey::default() };
        }
        MatchKey { name: frozen_key(&spot.name), exact_name: title_key(&spot.name), detail, point }
    }

    fn point(spot: &Spot) -> Option<Coordinates> {
        spot.place.coordinates
    }

    fn finish(self, rows: &mut [DraftRecord<Spot>], stored: &[Spot], summary: &mut ImportSummary) {
        // A file that merely says less must not replace the town that an earlier one gave.
        let keeps_its_town = |spot: &&Spot| !self.is_edition && spot.place.city.is_some();
        let ids_with_town: HashSet<_> =
            stored.iter().filter(keeps_its_town).map(|spot| &spot.id).collect();
        let mut towns_added = 0;
        let mut unnamed = 0;
        for row in rows.iter_mut().filter(|row| row.ownership == Ownership::Ours) {
            row.record.id.clone_from(&row.id);
            if !ids_with_town.contains(&row.id) && add_town(&mut row.record.place) {
                towns_added += 1;
            }
            unnamed += usize::from(row.match_key.name.is_empty());
        }

        let imported = rows.iter().filter(|row| row.ownership == Ownership::Ours);
        let twins = StarterSpots::among(stored).pair_with(imported.map(|row| &row.record));
        if !twins.is_empty() {
            let spots = counted(twins.len(), "spot");
            summary
                .notes
                .push(format!("Shown as one with its twin among the starter spots: {spots}"));
        }
        if unnamed > 0 {
            summary.notes.push(format!("With no name: {}", counted(unnamed, "spot")));
        }
        if towns_added > 0 {
            let spots = counted(towns_added, "spot");
            summary.notes.push(format!("Given a town: {spots}, from {}", gazetteer::CREDIT));
        }
    }
}

/// A file that seems to have no names more likely has them under a header that we do not know.
/// A map's export often has none, so there it takes a header that sounds like a name's.
fn check_name_column(file: &WholeFile) -> Result<()> {
    const NAME_WORDS: [&str; 8] =
        ["name", "title", "label", "nom", "naam", "namn", "navn", "bezeichnung"];
    let columns = &file.columns;
    if columns.has("name") || columns.is_mapped("name") {
        return Ok(());
    }
    let is_map = columns.is_feature_centre("lonlat");
    let could_hold_names = |header: &str| {
        let key = title_key(header);
        !header.is_empty() && (!is_map || NAME_WORDS.iter().any(|word| key.contains(word)))
    };
    if columns.unused().any(|(_, header)| could_hold_names(header)) {
        bail!("{}, or say that there is none with --map name=", columns.explain_missing("name"));
    }
    Ok(())
}

fn parse_rating(text: &str) -> Option<f64> {
    parse_number(text).filter(|rating| (0.0..=MAX_RATING).contains(rating))
}

/// The app's word for a category.
fn parse_category(text: &str) -> Option<&'static str> {
    match title_key(text).as_str() {
        "park" | "skatepark" | "bikepark" | "snowpark" | "terrainpark" | "cablepark" => {
            Some("park")
        }
        "street" | "streetspot" => Some("street"),
        "backcountry" | "offpiste" => Some("backcountry"),
        "indoor" | "indoorpark" | "indoorskatepark" => Some("indoor"),
        "diy" => Some("diy"),
        "resort" | "skiresort" | "skiarea" => Some("resort"),
        "other" => Some("other"),
        _ => None,
    }
}

/// A category for a spot that states none, only where its name or sport leaves little doubt.
fn infer_category(name: &str, sports: &[Sport]) -> Option<&'static str> {
    let key = title_key(name);
    if ["skatepark", "bikepark", "skateplaza"].iter().any(|word| key.contains(word)) {
        return Some("park");
    }
    is_on_snow(sports).then_some("resort")
}

fn name_for_unnamed(category: Option<&str>, sports: &[Sport]) -> String {
    let noun = match (category, sports.first()) {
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
    format!("{UNNAMED}{noun}")
}

fn is_on_snow(sports: &[Sport]) -> bool {
    let is_snow_sport = |sport: &Sport| matches!(sport, Sport::Skiing | Sport::Snowboarding);
    !sports.is_empty() && sports.iter().all(is_snow_sport)
}
