//! `spots` and `spot_trick_history`.

use bson::{Document, doc};

use super::{CREDIT, Shape, Writable, labels, sport_names, sports, without_nulls};
use crate::{
    domain::{
        Coordinates,
        records::{Place, Spot, SpotTrick},
    },
    store::{Collection, Fields, fields::id_value},
};

impl Shape for Spot {
    const COLLECTION: Collection = Collection::Spots;
    const FIELDS: &[&str] = &[
        "approvalStatus",
        "name",
        "city",
        "state",
        "country",
        "latitude",
        "longitude",
        "category",
        "parkType",
        "sportTypes",
        "tags",
        "rating",
        "description",
        "website",
        "imageURL",
        CREDIT,
    ];

    fn read(spot: &Document) -> Option<Self> {
        spot.get_str("approvalStatus").ok().filter(|status| *status == "approved")?;
        let point = spot.number("latitude").zip(spot.number("longitude"));
        Some(Self {
            id: spot.id("_id")?,
            name: spot.string("name")?,
            place: Place {
                city: spot.string("city"),
                state: spot.string("state"),
                country: spot.string("country"),
                coordinates: point.and_then(|(lat, lng)| Coordinates::parse(lat, lng)),
            },
            category: spot.string("category"),
            park_type: spot.string("parkType"),
            sports: sports(spot, "sportTypes"),
            tags: labels(spot, "tags"),
            rating: spot.number("rating").filter(|rating| (0.0..=5.0).contains(rating)),
            description: spot.string("description"),
            website: spot.string("website"),
            image_url: spot.string("imageURL"),
            credit: spot.string(CREDIT),
        })
    }
}

impl Writable for Spot {
    fn write(&self) -> Document {
        without_nulls(doc! {
            "_id": id_value(&self.id),
            "name": &self.name,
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
            "approvalStatus": "approved",
            "isPublic": true,
        })
    }
}

impl Shape for SpotTrick {
    const COLLECTION: Collection = Collection::SpotTricks;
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
