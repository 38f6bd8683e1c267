//! `spots`, the places to ride, and `spot_trick_history`, who did what at them.

use bson::{Document, doc};

use super::{
    fields::{CREDIT, read_coordinates, read_labels, read_sports, sport_names},
    imported::STARTER_SOURCE,
    kind::{CatalogRecord, PublicValue, WritableRecord},
    merge::is_edited,
};
use crate::{
    domain::{
        Coordinates, Sport, Vocabulary,
        records::{Place, Spot, SpotOrigin, SpotTrick},
    },
    records::collections::Collection,
    store::{Fields, NestedFields, id_value},
};

/// The app's validator does not allow this sport in `sportTypes`.
const FORBIDDEN_SPORT: Sport = Sport::Longboarding;
/// Our own field, for that sport.
const MORE_SPORTS: &str = "mcpSportTypes";

impl CatalogRecord for Spot {
    const COLLECTION: Collection = Collection::Spots;
    const PUBLIC_WHEN: &[(&str, PublicValue)] =
        &[("approvalStatus", PublicValue::Text("approved"))];
    const FIELDS: &[&str] = &[
        "name",
        "aliases",
        "city",
        "state",
        "country",
        "latitude",
        "longitude",
        "category",
        "parkType",
        "sportTypes",
        MORE_SPORTS,
        "tags",
        "rating",
        "description",
        "website",
        "imageURL",
        CREDIT,
        "mcpImport.source",
        "mcpImport.key",
        "mcpImport.fields.latitude",
        "mcpImport.fields.longitude",
    ];

    fn read(spot: &Document) -> Option<Self> {
        Some(Self {
            id: spot.id("_id")?,
            name: spot.string("name")?,
            aliases: read_labels(spot, "aliases"),
            place: Place {
                city: spot.string("city"),
                state: spot.string("state"),
                country: spot.string("country"),
                coordinates: read_coordinates(spot, "latitude", "longitude"),
            },
            category: spot.string("category"),
            park_type: spot.string("parkType"),
            sports: read_sports(spot, &["sportTypes", MORE_SPORTS]),
            tags: read_labels(spot, "tags"),
            rating: spot.number("rating").filter(|rating| (0.0..=5.0).contains(rating)),
            description: spot.string("description"),
            website: spot.string("website"),
            image_url: spot.string("imageURL"),
            credit: spot.string(CREDIT),
            is_private: false,
            origin: origin_of(spot),
        })
    }

    fn is_turned_down(spot: &Document) -> bool {
        let Some(status) = spot.text("approvalStatus") else { return false };
        !matches!(&*status, "approved" | "pending" | "private")
    }
}

fn origin_of(spot: &Document) -> SpotOrigin {
    if spot.at("mcpImport.key").is_some() {
        SpotOrigin::Imported
    } else if spot.text("mcpImport.source").is_some_and(|source| source == STARTER_SOURCE) {
        let is_point_edited = is_edited(spot, "latitude") || is_edited(spot, "longitude");
        SpotOrigin::Starter { is_point_edited }
    } else {
        SpotOrigin::Person
    }
}

impl WritableRecord for Spot {
    fn write(&self) -> Document {
        doc! {
            "_id": id_value(&self.id),
            "name": &self.name,
            "aliases": (!self.aliases.is_empty()).then_some(&self.aliases),
            "city": &self.place.city,
            "state": &self.place.state,
            "country": &self.place.country,
            "latitude": self.place.coordinates.map(Coordinates::latitude),
            "longitude": self.place.coordinates.map(Coordinates::longitude),
            "category": &self.category,
            "parkType": &self.park_type,
            "sportTypes": sport_names(&self.sports),
            "tags": (!self.tags.is_empty()).then(|| self.tags.join(", ")),
            "rating": self.rating,
            "description": &self.description,
            "website": &self.website,
            "imageURL": &self.image_url,
            "isPublic": true,
        }
    }

    /// "pending" would fill the moderators' queue, and "rejected" would keep namesakes out for good.
    fn hidden_from_app() -> Document {
        doc! { "approvalStatus": "private" }
    }

    fn move_forbidden_values(spot: &mut Document) {
        let forbidden = FORBIDDEN_SPORT.name();
        let Ok(sports) = spot.get_array_mut("sportTypes") else { return };
        let removed = sports.extract_if(.., |sport| sport.as_str() == Some(forbidden)).count();
        if removed > 0 {
            spot.insert(MORE_SPORTS, vec![forbidden]);
        }
    }
}

impl CatalogRecord for SpotTrick {
    const COLLECTION: Collection = Collection::SpotTricks;
    const PUBLIC_WHEN: &[(&str, PublicValue)] = &[];
    const FIELDS: &[&str] =
        &["spotId", "trickName", "skaterName", "year", "sourceUrl", "videoUrl", "verified"];

    fn read(entry: &Document) -> Option<Self> {
        Some(Self {
            id: entry.id("_id")?,
            spot_id: entry.id("spotId")?,
            trick: entry.string("trickName")?,
            skater: entry.string("skaterName"),
            year: entry.integer("year"),
            source_url: entry.string("sourceUrl"),
            video_url: entry.string("videoUrl"),
            verified: entry.is_true("verified"),
        })
    }
}
